package dev.observer.internal.sqlite;

import dev.observer.internal.delivery.Assembler;
import dev.observer.internal.delivery.Entry;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The entries of one transaction, on their way to the backlog. */
final class Draft {

    private final Assembler assembler;
    private final Rules rules;
    private final SchemaClock clock;
    private long ordinal;

    Draft(Assembler assembler, Rules rules, SchemaClock clock) {
        this.assembler = assembler;
        this.rules = rules;
        this.clock = clock;
    }

    long nextOrdinal() {
        ordinal += 2;
        return ordinal;
    }

    void add(Entry entry) {
        assembler.add(entry);
    }

    /** Tells how the schema differs from the one that listeners know. The first that is seen needs no telling. */
    void add(Step step) {
        DatabaseFile file = step.attachment().file();
        Catalog known = file.published();
        if (step.catalog().sameAs(known)) {
            return;
        }
        if (known != null) {
            new CatalogDiff(known, step, rules, this).write();
            clock.tick();
        }
        file.publish(step.catalog());
    }

    /** Reports those of the tables that are observed. */
    void gap(Collection<TableName> tables, String reason) {
        List<TableName> observed = tables.stream().filter(rules::observes).toList();
        if (!observed.isEmpty()) {
            add(new Entry.Gap(nextOrdinal(), Instant.now(), observed, reason));
        }
    }

    /** The known tables of these attachments. */
    static List<TableName> tablesOf(List<Attachment> attachments) {
        List<TableName> tables = new ArrayList<>();
        for (Attachment attachment : attachments) {
            Catalog catalog = attachment.file().published();
            if (catalog != null) {
                catalog.tables().values().forEach(table -> tables.add(attachment.name(table)));
            }
        }
        return tables;
    }
}

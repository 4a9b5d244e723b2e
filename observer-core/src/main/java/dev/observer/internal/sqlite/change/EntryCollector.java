package dev.observer.internal.sqlite.change;

import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries of one transaction, on their way to the backlog or to the log in the file. */
public final class EntryCollector {
    private final ChunkAssembler assembler;
    private final Rules rules;
    private final KnownSchema published;
    private long ordinal;
    private boolean muted;

    /** Keeps the schema that listeners were last told of. */
    public interface KnownSchema {
        /** Takes the step's schema as told, and returns the one to tell its difference from, if any. */
        @Nullable
        SqliteCatalog replace(SchemaStep step);
    }

    public EntryCollector(ChunkAssembler assembler, Rules rules, KnownSchema published) {
        this.assembler = assembler;
        this.rules = rules;
        this.published = published;
    }

    public long nextOrdinal() {
        ordinal += 2;
        return ordinal;
    }

    public void add(Entry entry) {
        assembler.add(entry);
    }

    /** Steps are only taken note of from here on, since the log in the file tells of them. */
    public void muteSteps() {
        muted = true;
    }

    /** Tells how the schema differs from the one that listeners know. The first that is seen needs no telling. */
    public void add(SchemaStep step) {
        SqliteCatalog known = published.replace(step);
        if (known != null && !muted && !step.catalog().sameAs(known)) {
            new CatalogDiff(known, step, rules).changes().forEach(change -> add(change.at(nextOrdinal())));
            gap(step.filled(), "the table was created with rows in it");
        }
    }

    /** Reports those of the tables that are observed. */
    public void gap(Collection<TableName> tables, String reason) {
        List<TableName> observed = tables.stream().filter(rules::observes).toList();
        if (!observed.isEmpty()) {
            add(new Entry.Gap(nextOrdinal(), Instant.now(), observed, reason));
        }
    }
}

package dev.observer.internal.mysql.stream;

import dev.observer.internal.mysql.binlog.QueryEvent;
import dev.observer.internal.mysql.catalog.PartitionRemoval;
import dev.observer.internal.mysql.catalog.PartitionRemoval.Probe;
import dev.observer.internal.mysql.catalog.Tokens;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.util.HashMap;
import java.util.Map;

/** The partitions that a session has found empty, for as long as the log shows nothing else of their table since it began to look. */
final class EmptyPartitions {

    /** By their tables' folded names, so that any spelling voids them. */
    private final Map<String, Probe> probes = new HashMap<>();

    void note(Probe probe) {
        String table = SqlText.fold(probe.table().table());
        Probe begun = probes.get(table);
        if (!probe.foundEmpty() || (begun != null && begun.id().equals(probe.id()))) {
            probes.put(table, probe);
        }
    }

    void written(TableName table) {
        probes.remove(SqlText.fold(table.table()));
    }

    boolean any() {
        return !probes.isEmpty();
    }

    /** Whether all that the statement does is to drop or truncate such partitions. It must be given every statement. */
    boolean removesOnlyThem(QueryEvent statement) {
        if (!any()) {
            return false;
        }
        PartitionRemoval removal =
                PartitionRemoval.of(Tokens.of(statement.sql(), statement.syntax()), statement.schema());
        Probe probe =
                removal == null ? null : probes.get(SqlText.fold(removal.table().table()));
        Tokens.of(statement.sql(), statement.syntax()).names().forEach(name -> probes.remove(SqlText.fold(name)));
        return removal != null && probe != null && probe.equals(removal.probe(probe.id(), true));
    }
}

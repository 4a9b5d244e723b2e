package dev.observer.internal.replica;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes rows to all of a replica's tables, within one transaction of the target. */
final class Applier {
    /** Past this many rows that wait for the transaction's end, comparing the tables takes less memory. */
    private static final int MOST_WAITING = 100_000;

    private final Target target;
    private final boolean resyncing;
    private final Map<TableName, TableApplier> tables = new LinkedHashMap<>();

    /** Parents come before their children. */
    Applier(Target target, List<TableWriter> writers, boolean resyncing) {
        this.target = target;
        this.resyncing = resyncing;
        writers.forEach(
                writer -> tables.put(writer.mapping().layout().table(), new TableApplier(target, writer, resyncing)));
    }

    /** The table that takes rows of this layout. */
    TableApplier table(Layout layout) {
        TableApplier table = tables.get(layout.table());
        if (table == null || !table.writer().mapping().layout().equals(layout)) {
            throw new CannotApplyException("table " + layout.table() + " of the source has changed");
        }
        return table;
    }

    void apply(List<Chunk> chunks) throws SQLException {
        for (Chunk chunk : chunks) {
            for (Entry entry : chunk.entries()) {
                Entry.Change change = (Entry.Change) entry;
                TableApplier table = table(change.layout());
                table.effect().add(table.writer().mapping(), change.before(), change.after());
            }
        }
        flush();
        if (tables.values().stream().mapToInt(table -> table.effect().waiting()).sum() > MOST_WAITING) {
            throw new CannotApplyException("a transaction deleted or rearranged very many rows");
        }
    }

    void flush() throws SQLException {
        for (TableApplier table : tables.values()) {
            table.flush();
        }
    }

    /** Writes all that had to wait, or throws the target's refusal. */
    void finish() throws SQLException {
        List<TableApplier> childrenFirst = new ArrayList<>(tables.values());
        Collections.reverse(childrenFirst);
        // Deleting while rows wait could cascade to those that they were to rescue.
        if (!settle(tables.values(), TableApplier::retryRows) && !resyncing) {
            throw target.lastRefusal();
        }
        if (!settle(childrenFirst, TableApplier::retryDeletes) || !settle(tables.values(), TableApplier::retryRows)) {
            throw target.lastRefusal();
        }
    }

    /** Repeats a step for as long as that helps. True if nothing is left. */
    private static boolean settle(Collection<TableApplier> tables, SqlFunction<TableApplier, Integer> step)
            throws SQLException {
        int before = Integer.MAX_VALUE;
        while (true) {
            int left = 0;
            for (TableApplier table : tables) {
                left += step.apply(table);
            }
            if (left == 0 || left >= before) {
                return left == 0;
            }
            before = left;
        }
    }
}

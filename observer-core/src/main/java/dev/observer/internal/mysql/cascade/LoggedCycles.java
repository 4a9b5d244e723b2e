package dev.observer.internal.mysql.cascade;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.mysql.binlog.RowImages;
import dev.observer.internal.schema.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * MySQL 9.6 logs a deleted row after its cascade, as it was before. If the cascade has come back to that row, the log has it
 * deleted twice, or deleted with values that it no longer had.
 */
public final class LoggedCycles {

    /** InnoDB's cascades are shallow, so the row comes again soon unless it has very many children. */
    private static final int MOST = 100_000;

    private final Map<Id, RowImages> last = new LinkedHashMap<>();

    private record Id(TableName table, Values key) {}

    /** Null for a row that has been deleted already. */
    public @Nullable RowImages correct(TableName table, List<String> columns, List<String> key, RowImages row) {
        @Nullable Object[] before = row.before();
        @Nullable Object[] after = row.after();
        int[] positions = Values.positions(columns, key);
        if (!Values.areAll(positions)) {
            return row;
        }
        RowImages earlier = before == null ? null : last.remove(new Id(table, Values.of(before, positions)));
        last.put(new Id(table, Values.of(after != null ? after : requireNonNull(before), positions)), row);
        if (last.size() > MOST) {
            last.remove(last.keySet().iterator().next());
        }
        if (earlier == null || after != null) {
            return row;
        }
        return earlier.after() == null ? null : new RowImages(earlier.after(), null);
    }

    /** At the end of a transaction. */
    public void clear() {
        if (!last.isEmpty()) {
            last.clear();
        }
    }
}

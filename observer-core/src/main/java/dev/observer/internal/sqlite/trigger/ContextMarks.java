package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.entry.Contexts;
import dev.observer.internal.jdbc.SqlCall;
import java.sql.SQLException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The context of each stretch of one transaction's TEMP log. While none is attached, it costs nothing. */
public final class ContextMarks {
    /** By the rowid after which they hold. */
    private final NavigableMap<Long, Map<String, String>> stretches = new TreeMap<>();

    /** The rows that follow the log's present end have these values. */
    public void attach(Map<String, String> values, SqlCall<Long> end) throws SQLException {
        if (values.isEmpty() && stretches.isEmpty()) {
            return;
        }
        Contexts.requireWithinLimit(values);
        long mark = end.call();
        // A rollback to a savepoint frees rowids for use again.
        stretches.tailMap(mark, true).clear();
        if (!values.equals(of(mark + 1))) {
            stretches.put(mark, Contexts.shared(values));
        }
    }

    Map<String, String> of(long rowId) {
        Map.Entry<Long, Map<String, String>> stretch = stretches.lowerEntry(rowId);
        return stretch == null ? Map.of() : stretch.getValue();
    }
}

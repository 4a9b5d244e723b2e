package dev.observer.internal.state;

import dev.observer.internal.config.Settings;
import dev.observer.internal.entry.LogPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How far back the log reaches. A transaction may go once it is older than {@code retention} and every durable consumer has
 * handled it, and at {@code maxAge} in any case.
 *
 * @param retention the longest that any instance has claimed
 */
public record Horizon(Duration retention, Duration maxAge) {

    public static Horizon read(Connection connection, OwnSchema schema, Settings.Log own) throws SQLException {
        long claimed = schema.longestRetention()
                .query(connection, row -> row.getLong(1))
                .get(0);
        return new Horizon(Collections.max(List.of(own.retention(), Duration.ofMillis(claimed))), own.maxAge());
    }

    /** The last transaction that every durable consumer has handled. */
    public static long handled(Connection connection, OwnSchema schema) throws SQLException {
        return new StateSql(schema)
                .of(
                        "SELECT coalesce(min(CASE WHEN c.ordinal < ? THEN c.tx - 1 ELSE c.tx END), ?) FROM @consumer c JOIN @meta m ON m.epoch = c.epoch",
                        LogPosition.END,
                        Long.MAX_VALUE)
                .query(connection, row -> row.getLong(1))
                .get(0);
    }

    /** Whether a transaction that was stored at this epoch millisecond may go. */
    public boolean hasPassed(long storedAt, boolean handled) {
        long age = System.currentTimeMillis() - storedAt;
        return age > maxAge.toMillis() || (handled && age > retention.toMillis());
    }
}

package dev.observer.internal.mysql.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.state.ClaimTable;
import dev.observer.internal.state.Horizon;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Deletes what is no longer needed from Observer's database, in statements that hold their locks only briefly. */
final class Pruner {

    private static final int BATCH = 50;

    /** A pool replaces its connections far sooner. */
    private static final Duration CONTEXT_KEPT = Duration.ofDays(1);

    private final OwnTables tables;
    private final Settings.Log settings;

    private record End(long transaction, long storedAt) {}

    Pruner(OwnTables tables, Settings.Log settings) {
        this.tables = tables;
        this.settings = settings;
    }

    /** True if there may be more. */
    boolean prune(Connection connection) throws SQLException {
        long now = System.currentTimeMillis();
        Horizon horizon = Horizon.read(connection, tables, settings);
        long handled = Horizon.handled(connection, tables);
        // A later row than meta's head has the relay's only record of its place.
        List<End> done =
                tables.sql("""
                        SELECT tx, stored_at FROM @.observer_log
                        WHERE tx > (SELECT pruned_to FROM @.meta) AND tx <= (SELECT head FROM @.meta) AND transactions > 0
                        ORDER BY tx, part LIMIT ?""", BATCH).query(connection, row -> new End(row.getLong(1), row.getLong(2))).stream()
                        .takeWhile(end -> horizon.hasPassed(end.storedAt(), end.transaction() <= handled))
                        .toList();
        if (!done.isEmpty()) {
            tables.sql(
                            "UPDATE @.meta SET pruned_to = greatest(pruned_to, ?)",
                            done.get(done.size() - 1).transaction())
                    .update(connection);
        }
        long prunedTo = OwnTables.only(
                tables.sql("SELECT least(pruned_to, head) FROM @.meta").query(connection, row -> row.getLong(1)));
        if (tables.sql("DELETE FROM @.observer_log WHERE tx <= ? ORDER BY tx, part LIMIT ?", prunedTo, BATCH)
                        .update(connection)
                == BATCH) {
            return true;
        }
        new ClaimTable(tables).dropLapsed(connection);
        tables.sql("DELETE FROM @.shape WHERE dropped <= ?", Math.min(prunedTo, handled))
                .update(connection);
        // One at a time, since a scan would wait for every open transaction that has a context.
        Fragment.batch(
                connection,
                tables.sql("SELECT connection_id FROM @.context WHERE at < ? LIMIT 1000", now - CONTEXT_KEPT.toMillis())
                        .query(
                                connection,
                                row -> tables.sql("DELETE FROM @.context WHERE connection_id = ?", row.getLong(1))));
        return false;
    }
}

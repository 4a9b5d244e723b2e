package dev.observer.internal.sqlite.durable;

import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;

/** Deletes the oldest transactions of the log in the file. */
final class LogPruning {

    private static final String PRUNABLE = """
            SELECT max(tx) FROM (SELECT tx, at FROM @log ORDER BY tx, part LIMIT 500)
            WHERE at < ?2 OR (at < ?1 AND tx <= coalesce(
                (SELECT min(c.tx - (c.ordinal < 999999999999999999)) FROM @consumer c JOIN @meta USING (epoch)), tx))""";

    private LogPruning() {}

    /** Deletes some of those that every consumer has handled, or that are too old even so. False if there was none. */
    static boolean prune(RawConnection sql, StoredLogTables tables, long handledBefore, long anyBefore)
            throws SQLException {
        long[] upTo = {0};
        sql.read(
                tables.sql(PRUNABLE),
                statement -> upTo[0] = sql.db().column_long(statement, 0),
                handledBefore,
                anyBefore);
        if (upTo[0] > 0) {
            pruneTo(sql, tables, upTo[0]);
        }
        return upTo[0] > 0;
    }

    /** A reader that has not passed this transaction meets a gap. */
    static void pruneTo(RawConnection sql, StoredLogTables tables, long transaction) throws SQLException {
        sql.write(tables.sql("DELETE FROM @log WHERE tx <= ?"), transaction);
        sql.write(tables.sql("UPDATE @meta SET pruned_to = max(pruned_to, ?)"), transaction);
        tables.pruneDropped(sql);
    }
}

package dev.observer.internal.sqlite.durable;

import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.state.Horizon;
import java.sql.SQLException;

/** Deletes the oldest transactions of the log in the file. */
final class LogPruning {

    private static final String OLDEST = "SELECT tx, at FROM @log ORDER BY tx, part LIMIT 500";

    private LogPruning() {}

    /** Deletes some of those that the horizon has passed. False if there was none. */
    static boolean prune(RawConnection sql, StoredLogTables tables, Horizon horizon) throws SQLException {
        long handled = Horizon.handled(sql.connection(), tables.schema());
        long upTo = sql.query(tables.sql(OLDEST)).stream()
                .filter(part -> horizon.hasPassed(part.number(1), part.number(0) <= handled))
                .mapToLong(part -> part.number(0))
                .max()
                .orElse(0);
        if (upTo > 0) {
            pruneTo(sql, tables, upTo);
        }
        return upTo > 0;
    }

    /** A reader that has not passed this transaction meets a gap. */
    static void pruneTo(RawConnection sql, StoredLogTables tables, long transaction) throws SQLException {
        sql.write(tables.sql("DELETE FROM @log WHERE tx <= ?"), transaction);
        sql.write(tables.sql("UPDATE @meta SET pruned_to = max(pruned_to, ?)"), transaction);
        tables.pruneDropped(sql);
    }
}

package dev.observer.internal.sqlite.driver;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notices a restore through the driver's own API, which passes the wrapper and fires no hook. It leaves one trace: the
 * schema's version moves, though no statement has run and no other connection has committed.
 */
public final class RestoreDetector {

    private final RawConnection sql;
    private @Nullable List<Long> atUnwrap;

    public RestoreDetector(RawConnection sql) {
        this.sql = sql;
    }

    /** The application has got hold of the driver's connection. */
    public void watch() throws SQLException {
        atUnwrap = versions();
    }

    public boolean isWatching() {
        return atUnwrap != null;
    }

    public void stopWatching() {
        atUnwrap = null;
    }

    public boolean wasRestored() throws SQLException {
        List<Long> before = atUnwrap;
        List<Long> now = before == null ? null : versions();
        if (before == null || now == null) {
            return false;
        }
        atUnwrap = now;
        return !before.get(0).equals(now.get(0)) && before.get(1).equals(now.get(1));
    }

    /** Null within a transaction, where reading them would pin a snapshot. */
    private @Nullable List<Long> versions() throws SQLException {
        return sql.db().isClosed() || sql.inTransaction()
                ? null
                : List.of(sql.number("PRAGMA main.schema_version"), sql.number("PRAGMA main.data_version"));
    }
}

package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.driver.LockWait;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig.TransactionMode;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteConnectionConfig;
import org.sqlite.jdbc3.JDBC3Connection;

/** Takes the write lock ahead of the application's statement. In autocommit mode that needs a transaction of our own. */
final class WriteLock {

    private final RawConnection sql;
    private final ConnectionCatalog databases;
    private final CommitTracker commits;
    private final Activity activity;
    private final LockWait wait;
    private @Nullable Transaction owned;

    WriteLock(RawConnection sql, ConnectionCatalog databases, CommitTracker commits, Activity activity) {
        this.activity = activity;
        this.sql = sql;
        this.databases = databases;
        this.commits = commits;
        this.wait = new LockWait(sql);
    }

    boolean ownsTransaction() {
        return commits.transaction().equals(owned);
    }

    /** Waits for the locks as long as the statement would have, and fails as it would have. */
    void acquire(List<Attachment> attachments, int timeoutSeconds) throws SQLException {
        SQLiteConnection connection = sql.connection();
        // Under jdbc.explicit_readonly this lifts query_only, as the driver is about to.
        ((JDBC3Connection) connection).tryEnforceTransactionMode();
        int original = connection.getBusyTimeout();
        if (timeoutSeconds > 0) {
            connection.setBusyTimeout(timeoutSeconds * 1000);
        }
        Cleanup.run(
                () -> {
                    // BEGIN IMMEDIATE would lock attached databases that the statement leaves alone.
                    boolean all = attachments.size() == databases.attachments().size();
                    if (all ? wait.take(() -> sql.begin("BEGIN IMMEDIATE")) : sql.begin("BEGIN")) {
                        owned = commits.transaction();
                    }
                    for (Attachment attachment : all ? List.<Attachment>of() : attachments) {
                        // The one statement that takes a single database's lock without naming a table or writing a
                        // row.
                        wait.take(() ->
                                sql.query("PRAGMA " + SqlText.quote(attachment.schema()) + ".incremental_vacuum(1)"));
                    }
                },
                () -> {
                    if (timeoutSeconds > 0) {
                        connection.setBusyTimeout(original);
                    }
                });
    }

    /**
     * Makes a JDBC call after which the driver begins the next transaction, and only then takes the lock that
     * {@code transaction_mode} asks for. Were the driver to wait for that within a commit, the commit's ticket would
     * hold up the next writer, who has the lock.
     */
    <T> T lockingAfter(SqlCall<T> call) throws SQLException {
        SQLiteConnectionConfig config = sql.connection().getConnectionConfig();
        TransactionMode mode = config.getTransactionMode();
        if (mode == TransactionMode.DEFERRED) {
            return call.call();
        }
        T result;
        config.setTransactionMode(TransactionMode.DEFERRED);
        try {
            result = call.call();
        } finally {
            config.setTransactionMode(mode);
        }
        if (!config.isAutoCommit()) {
            sql.connection().setCurrentTransactionMode(mode);
            activity.during(null, Access.WRITE, () -> wait.take(() -> sql.begin("BEGIN " + mode.getValue())));
        }
        return result;
    }

    /** Commits a transaction of our own, unless a write with RETURNING is still being read. */
    void commitOwned() throws SQLException {
        if (!ownsTransaction()) {
            return;
        }
        try {
            commits.steer(Session.Control.COMMIT, () -> sql.number("COMMIT"));
            owned = null;
        } catch (SQLException failure) {
            if (!RawConnection.isWriteInProgress(failure)) {
                Cleanup.after(failure, this::rollBackOwned);
                throw failure;
            }
        } catch (RuntimeException | Error failure) {
            Cleanup.after(failure, this::rollBackOwned);
            throw failure;
        }
    }

    void rollBackOwned() throws SQLException {
        if (owned != null && sql.inTransaction()) {
            sql.runOften("ROLLBACK");
        }
        owned = null;
    }
}

package dev.observer.internal.sqlite;

import dev.observer.internal.jdbc.Session;
import dev.observer.internal.sql.SqlText;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;
import org.sqlite.jdbc3.JDBC3Connection;

/** Takes the write lock ahead of the application's statement. In autocommit mode that needs a transaction of our own. */
final class WriteLock {

    private final Native sql;
    private final Surroundings surroundings;
    private final Commits commits;
    private @Nullable Transaction owned;

    WriteLock(Native sql, Surroundings surroundings, Commits commits) {
        this.sql = sql;
        this.surroundings = surroundings;
        this.commits = commits;
    }

    boolean ownsTransaction() {
        return commits.transaction().equals(owned);
    }

    /** Waits for the locks as long as the statement would have, and fails as it would have. */
    void acquire(List<Attachment> attachments, int timeoutSeconds) throws SQLException {
        SQLiteConnection connection = sql.connection();
        // Under jdbc.explicit_readonly this lifts query_only, as the driver is about to.
        ((JDBC3Connection) connection).tryEnforceTransactionMode();
        int usual = connection.getBusyTimeout();
        if (timeoutSeconds > 0) {
            connection.setBusyTimeout(timeoutSeconds * 1000);
        }
        try {
            // BEGIN IMMEDIATE would lock attached databases that the statement leaves alone.
            boolean all = attachments.size() == surroundings.attachments().size();
            if (sql.begin(all ? "BEGIN IMMEDIATE" : "BEGIN")) {
                owned = commits.transaction();
            }
            for (Attachment attachment : all ? List.<Attachment>of() : attachments) {
                // The one statement that takes a single database's lock without naming a table or writing a row.
                sql.run("PRAGMA " + SqlText.quote(attachment.schema()) + ".incremental_vacuum(1)");
            }
        } finally {
            if (timeoutSeconds > 0) {
                connection.setBusyTimeout(usual);
            }
        }
    }

    /** Commits a transaction of our own, unless a write with RETURNING is still being read. */
    void commitOwned(Seal seal) throws SQLException {
        if (!ownsTransaction()) {
            return;
        }
        try {
            seal.before(Session.Control.COMMIT, () -> sql.number("COMMIT"));
            owned = null;
        } catch (SQLException failure) {
            if (!Native.isWriteInProgress(failure)) {
                rollBackOwned();
                throw failure;
            }
        } catch (RuntimeException | Error failure) {
            rollBackOwned();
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

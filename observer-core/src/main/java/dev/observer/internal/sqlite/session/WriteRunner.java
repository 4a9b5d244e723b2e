package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.TempLog;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Runs one connection's writes and DDL, so that its log has their rows and contexts. */
final class WriteRunner {

    private final RawConnection connection;
    private final CaptureRules captureRules;
    private final Supplier<Map<String, String>> contextValues;
    private final TriggerInstaller installer;
    private final TempLog log;
    private final CommitTracker commits;
    private final WriteLock lock;
    private final WritePreparer preparer;
    private final CallGuard guard;
    private final BorrowedConnection borrowed;
    private final RestoreReporter restores;
    private final OwnWrites ownWrites;

    WriteRunner(
            RawConnection connection,
            CaptureRules captureRules,
            Supplier<Map<String, String>> contextValues,
            TriggerInstaller installer,
            TempLog log,
            CommitTracker commits,
            WriteLock lock,
            WritePreparer preparer,
            CallGuard guard,
            BorrowedConnection borrowed,
            RestoreReporter restores,
            OwnWrites ownWrites) {
        this.connection = connection;
        this.captureRules = captureRules;
        this.contextValues = contextValues;
        this.installer = installer;
        this.log = log;
        this.commits = commits;
        this.lock = lock;
        this.preparer = preparer;
        this.guard = guard;
        this.borrowed = borrowed;
        this.restores = restores;
        this.ownWrites = ownWrites;
    }

    <T> T write(SqlStatement sql, Statement statement, SqlCall<T> call) throws SQLException {
        if (!isCapturing()) {
            borrowed.forgetDatabases();
            commits.transaction().writesUnder(captureRules.rules().selection());
            commits.path().wroteUnobserved();
            return guard.noteOpenWrite(statement, ownWrites.unobserved(statement, call));
        }
        restores.notice();
        if (sql.kind() == SqlStatement.Kind.DDL) {
            restores.stopWatching();
        }
        borrowed.readDatabases();
        Map<String, String> values = contextValues.get();
        ConnectionCatalog.Writes writes = preparer.before(sql, statement);
        if (logsRows()) {
            commits.transaction().contexts().attach(values, log::end);
        }
        T result;
        try {
            result = guard.noteOpenWrite(statement, call.call());
        } catch (SQLException failure) {
            Cleanup.after(failure, () -> invalidateIfUnjournaled(connection.db().changes() == 0));
            throw failure;
        }
        if (sql.kind() == SqlStatement.Kind.DDL) {
            try {
                preparer.afterDdl(sql, writes);
            } catch (SQLException failure) {
                Cleanup.after(failure, lock::rollBackOwned);
                throw failure;
            }
        }
        return result;
    }

    // The driver counts by total_changes(), which includes what our triggers wrote.
    long count(SqlCall<Long> update) throws SQLException {
        if (!logsRows()) {
            return update.call();
        }
        long mark = log.end();
        return update.call() - log.writesSince(mark);
    }

    void beforeQuery() throws SQLException {
        if (logsRows() || !connection.connection().getAutoCommit()) {
            // Asking counts as a use of the thread's contexts, which then end when they are closed.
            Map<String, String> values = contextValues.get();
            if (logsRows()) {
                // A query may call a function of the application's that writes.
                commits.transaction().contexts().attach(values, log::end);
            }
        }
    }

    void beforeRollbackToSavepoint() throws SQLException {
        preparer.invalidate();
        commits.transaction().mayRollBack();
        invalidateIfUnjournaled(true);
    }

    // Without a journal SQLite can undo a transaction that fits its cache, but no part of one. Our log undoes both.
    private void invalidateIfUnjournaled(boolean undoesPart) throws SQLException {
        for (Attachment attachment :
                undoesPart ? List.copyOf(commits.transaction().locked()) : List.<Attachment>of()) {
            if (connection
                    .query("PRAGMA " + SqlText.quote(attachment.schema()) + ".journal_mode")
                    .get(0)
                    .text(0)
                    .equals("off")) {
                if (lock.ownsTransaction()) {
                    lock.rollBackOwned();
                } else {
                    commits.transaction()
                            .invalidate(
                                    "a part of a transaction was undone under journal_mode=OFF, where SQLite may keep it");
                }
            }
        }
    }

    private boolean logsRows() {
        return !commits.transaction().locked().isEmpty() && installer.state() != 0;
    }

    boolean isCapturing() {
        return installer.wasEverInstalled()
                || commits.path().isDurable()
                || !captureRules.rules().selection().isEmpty();
    }
}

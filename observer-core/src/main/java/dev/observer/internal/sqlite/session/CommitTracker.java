package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.CommitSequencer;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.TempLog;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteCommitListener;

/**
 * Follows one connection's transactions to their end, and publishes those that commit.
 *
 * <p>SQLite's hook fires before the commit is done, and no SQL may run in it. So it only takes a ticket, and the log
 * is read when the JDBC call returns or throws.
 */
final class CommitTracker implements SQLiteCommitListener {

    private static final Log LOG = LogFactory.getLog(CommitTracker.class);
    private static final String BYPASSED = TransactionReader.BYPASSED;

    private final RawConnection sql;
    private final CaptureRules captureRules;
    private final CommitSequencer sequencer;
    private final ConnectionCatalog databases;
    private final TriggerInstaller installer;
    private final TempLog log;
    private final TransactionReader reader;
    private final CommitPath path;
    private final OwnWrites ownWrites;
    private Transaction transaction = new Transaction();
    private @Nullable Transaction committing;
    private long ticket;
    private boolean inCall;
    /** {@code total_changes()} when we last knew what the connection had written. */
    private long accounted;

    CommitTracker(
            RawConnection sql,
            CaptureRules captureRules,
            CommitSequencer sequencer,
            ConnectionCatalog databases,
            TriggerInstaller installer,
            TempLog log,
            OwnWrites ownWrites,
            CommitPath.Factory paths) {
        this.ownWrites = ownWrites;
        this.sql = sql;
        this.captureRules = captureRules;
        this.sequencer = sequencer;
        this.databases = databases;
        this.installer = installer;
        this.log = log;
        this.reader = new TransactionReader(captureRules, databases, installer, log);
        this.path = paths.open(sql, databases, installer, log, reader);
        this.accounted = totalChanges();
    }

    CommitPath path() {
        return path;
    }

    /** The open transaction has taken the write lock on the main database, which has this schema. */
    void locked(SqliteCatalog main) throws SQLException {
        path.locked(transaction, main);
        ownWrites.locked();
    }

    /** Makes a call that steers the transaction, and so may commit it. */
    <T> T steer(Session.Control control, SqlCall<T> call) throws SQLException {
        T result = path.beforeCommit(this::transaction, control, call);
        if (control == Session.Control.COMMIT || control == Session.Control.ROLLBACK) {
            ownWrites.steeredToEnd();
            transaction.wroteNothing();
        }
        return result;
    }

    /**
     * No hook tells of the end of a statement that took no lock, such as one that failed to compile or a
     * {@code CREATE TABLE IF NOT EXISTS} of a table that does. No write may be in progress.
     */
    void noticeEndWithoutHook() {
        try {
            if (transaction.firstSelection() != null
                    && transaction.locked().isEmpty()
                    && sql.connection().getAutoCommit()
                    && !sql.inTransaction()) {
                transaction.wroteNothing();
            }
        } catch (SQLException closed) {
            LOG.debug("Could not tell whether a connection has a transaction open.", closed);
        }
    }

    /** Whether the open transaction has been written to past the wrapper. */
    boolean hasUnseenWrites() {
        return totalChanges() != accounted;
    }

    /** A new object for each transaction. */
    Transaction transaction() {
        return transaction;
    }

    /** A call through the wrapper begins. A write with RETURNING is counted only when it ends, between calls. */
    void enter(boolean writeMayHaveEnded) {
        inCall = true;
        if (!writeMayHaveEnded && totalChanges() != accounted) {
            transaction.invalidate(BYPASSED);
        }
    }

    void leave(boolean failed) {
        try {
            try {
                ownWrites.leave(failed);
            } finally {
                publishCommitted(failed);
            }
        } finally {
            accounted = totalChanges();
            inCall = false;
        }
    }

    @Override
    public void onCommit() {
        ownWrites.transactionEnds(inCall);
        Transaction ended = transaction;
        transaction = new Transaction();
        if (captureRules.rules().selection().isEmpty() && !path.logs(ended)) {
            log.giveUpUnread();
        } else if (inCall && !ended.isEmpty() && committing == null) {
            committing = ended;
            ticket = sequencer.ticket();
        } else if (!ended.isEmpty() || (!inCall && totalChanges() != accounted)) {
            accounted = totalChanges();
            log.giveUpUnread();
            if (committing != null) {
                committing.invalidate(BYPASSED);
            } else {
                sequencer.publish(
                        sequencer.ticket(), collector -> collector.gap(databases.publishedTables(), BYPASSED));
            }
        }
    }

    @Override
    public void onRollback() {
        ownWrites.transactionEnds(inCall);
        transaction = new Transaction();
        accounted = totalChanges();
        if (committing != null) {
            // The commit itself failed, and may have taken the schema back too.
            committing.failCommit();
        }
    }

    private void publishCommitted(boolean failed) {
        Transaction ended = committing;
        if (ended != null) {
            Consumer<EntryCollector> writer = collector -> write(ended, failed, collector);
            committing = null;
            sequencer.publish(ticket, writer);
        }
    }

    private void write(Transaction ended, boolean failed, EntryCollector collector) {
        try {
            if (failed && !ended.mayHaveRolledBack() && sql.inTransaction()) {
                // The commit was refused after all, and may be tried again.
                path.refused(ended);
                transaction = ended;
                return;
            }
            installer.committed(ended.mayHaveRolledBack());
            ended.keepStepsUpTo(installer.state());
            if (!path.committed(ended, collector)) {
                reader.read(ended, collector);
            }
        } catch (SQLException | RuntimeException | OutOfMemoryError failure) {
            installer.invalidate();
            log.giveUpUnread();
            LOG.error("Could not read the changes of a committed transaction.", failure);
            collector.gap(databases.publishedTables(), "the changes of a committed transaction could not be read");
        }
    }

    private long totalChanges() {
        try {
            return sql.db().isClosed() ? accounted : sql.db().total_changes();
        } catch (SQLException closedMeanwhile) {
            return accounted;
        }
    }
}

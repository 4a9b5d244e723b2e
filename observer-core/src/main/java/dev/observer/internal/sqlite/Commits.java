package dev.observer.internal.sqlite;

import dev.observer.internal.config.Selection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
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
final class Commits implements SQLiteCommitListener {

    private static final Log LOG = LogFactory.getLog(Commits.class);
    private static final String BYPASSED = "a connection was written to past the wrapper, for instance after unwrap()";

    private final Native sql;
    private final Shared shared;
    private final Publisher publisher;
    private final Surroundings surroundings;
    private final Installation installation;
    private final TempLog log;
    private Transaction transaction = new Transaction();
    private @Nullable Transaction committing;
    private long ticket;
    private boolean inCall;
    /** {@code total_changes()} when we last knew what the connection had written. */
    private long accounted;

    Commits(
            Native sql,
            Shared shared,
            Publisher publisher,
            Surroundings surroundings,
            Installation installation,
            TempLog log) {
        this.sql = sql;
        this.shared = shared;
        this.publisher = publisher;
        this.surroundings = surroundings;
        this.installation = installation;
        this.log = log;
        this.accounted = totalChanges();
    }

    /** A new object for each transaction. */
    Transaction transaction() {
        return transaction;
    }

    /** A call through the wrapper begins. A write with RETURNING is counted only when it ends, between calls. */
    void enter(boolean writeMayHaveEnded) {
        inCall = true;
        if (!writeMayHaveEnded && totalChanges() != accounted) {
            transaction.doubt(BYPASSED);
        }
    }

    void leave(boolean failed) {
        try {
            publishCommitted(failed);
        } finally {
            accounted = totalChanges();
            inCall = false;
        }
    }

    @Override
    public void onCommit() {
        Transaction ended = transaction;
        transaction = new Transaction();
        if (shared.rules().selection().isEmpty() && ended.began() == null) {
            log.giveUpUnread();
        } else if (inCall && !ended.isEmpty() && committing == null) {
            committing = ended;
            ticket = publisher.ticket();
        } else if (!ended.isEmpty() || (!inCall && totalChanges() != accounted)) {
            accounted = totalChanges();
            log.giveUpUnread();
            if (committing != null) {
                committing.doubt(BYPASSED);
            } else {
                publisher.publish(
                        publisher.ticket(), draft -> draft.gap(Draft.tablesOf(surroundings.attachments()), BYPASSED));
            }
        }
    }

    @Override
    public void onRollback() {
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
            Consumer<Draft> writer = draft -> write(ended, failed, draft);
            committing = null;
            publisher.publish(ticket, writer);
        }
    }

    private void write(Transaction ended, boolean failed, Draft draft) {
        try {
            if (failed && !ended.mayHaveRolledBack() && sql.inTransaction()) {
                // The commit was refused after all, and may be tried again.
                ended.unseal();
                transaction = ended;
                return;
            }
            installation.committed(ended.mayHaveRolledBack());
            ended.keepStepsUpTo(installation.state());
            if (ended.began() == null || (ended.isSealed() && ended.written() == null)) {
                tell(ended, draft);
            } else {
                noteLogged(ended, draft);
            }
        } catch (SQLException | RuntimeException | OutOfMemoryError failure) {
            installation.doubt();
            log.giveUpUnread();
            LOG.error("Could not read the changes of a committed transaction.", failure);
            draft.gap(
                    Draft.tablesOf(surroundings.attachments()),
                    "the changes of a committed transaction could not be read");
        }
    }

    /** In durable mode the transaction has logged its changes itself, unless it was committed past the wrapper. */
    private void noteLogged(Transaction ended, Draft draft) {
        log.giveUpUnread();
        draft.muteSteps();
        ended.steps().forEach(draft::add);
        LogWriter.Written written = ended.written();
        if (written == null || !ended.isSealed()) {
            draft.gap(Draft.tablesOf(surroundings.attachments()), BYPASSED);
        } else if (!ended.commitFailed()) {
            shared.journal().committed(written);
        }
    }

    /** Drafts all that listeners must hear of a transaction. */
    boolean tell(Transaction ended, Draft draft) throws SQLException {
        writeLog(ended, draft);
        String doubt = ended.doubt();
        if (doubt != null) {
            draft.gap(Draft.tablesOf(surroundings.attachments()), doubt);
        } else {
            writeLateTables(ended.firstSelection(), draft);
        }
        return true;
    }

    private void writeLog(Transaction ended, Draft draft) throws SQLException {
        Deque<Step> steps = new ArrayDeque<>(ended.steps());
        LongConsumer writeStepsBefore = rowId -> {
            while (!steps.isEmpty() && steps.getFirst().mark() < rowId) {
                draft.add(steps.remove());
            }
        };
        if (!ended.locked().isEmpty() && installation.state() != 0) {
            log.drain(draft, writeStepsBefore, ended.contexts());
        } else if (ended.doubt() != null) {
            log.giveUpUnread();
        }
        writeStepsBefore.accept(Long.MAX_VALUE);
    }

    @SuppressWarnings("ReferenceEquality")
    private void writeLateTables(@Nullable Selection first, Draft draft) {
        if (first != null && first != shared.rules().selection()) {
            draft.gap(
                    Draft.tablesOf(surroundings.attachments()).stream()
                            .filter(table -> !first.observes(table, shared.names().naming()))
                            .toList(),
                    "a transaction was already writing when the table came to be observed");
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

package dev.observer.internal.jdbc;

import dev.observer.internal.sql.SqlStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Follows the transactions of one borrowed connection, so that a message can join one that Spring does not know, and tell
 * that one of Spring's is over. A transaction is open from {@code setAutoCommit(false)}, {@code BEGIN} or its first write.
 */
public final class TransactionTracker {
    private static final Log LOG = LogFactory.getLog(TransactionTracker.class);
    private static final ThreadLocal<List<TransactionTracker>> OF_THREAD =
            ThreadLocal.withInitial(CopyOnWriteArrayList::new);

    private final Connection connection;
    private final Object source;
    private final List<TransactionSynchronization> synchronizations = new ArrayList<>();
    private @Nullable List<TransactionTracker> listedIn;
    private boolean textual;
    private boolean written;
    private boolean begunInSpringScope;
    private boolean commitsAtClose;

    /** What Spring had bound to the thread at the transaction's first statement. Null before that. */
    private @Nullable List<ConnectionHolder> ranUnder;

    private List<ConnectionHolder> endedUnder = List.of();

    TransactionTracker(Connection connection, Object source) {
        this.connection = connection;
        this.source = source;
    }

    /** Null if the connection is not observed. */
    public static @Nullable TransactionTracker of(Connection connection) throws SQLException {
        return DataSourceProxy.isObserved(connection)
                ? connection.unwrap(ObservedConnection.class).transaction()
                : null;
    }

    /** The transactions that this thread has open and that may write, without those that Spring has suspended. */
    public static List<TransactionTracker> ofThisThread() throws SQLException {
        List<TransactionTracker> open = new ArrayList<>();
        for (TransactionTracker tracker : OF_THREAD.get()) {
            if (!tracker.isSuspended() && tracker.isOpen() && !tracker.connection.isReadOnly()) {
                open.add(tracker);
            }
        }
        return open;
    }

    // Spring begins a transaction before it binds anything, and suspends one by unbinding it.
    private boolean isSuspended() {
        return ranUnder == null ? begunInSpringScope != inSpringScope() : !bound().containsAll(ranUnder);
    }

    private static boolean inSpringScope() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                || TransactionSynchronizationManager.isActualTransactionActive();
    }

    private static List<ConnectionHolder> bound() {
        List<ConnectionHolder> holders = new ArrayList<>();
        for (Object resource :
                TransactionSynchronizationManager.getResourceMap().values()) {
            if (resource instanceof ConnectionHolder holder) {
                holders.add(holder);
            }
        }
        return holders;
    }

    public Connection connection() {
        return connection;
    }

    /** Whether it is of the DataSource with this {@link DataSourceProxy#identity}. */
    public boolean isFrom(@Nullable Object wrapper) {
        return source.equals(wrapper);
    }

    public boolean isOpen() throws SQLException {
        return listedIn != null && !connection.isClosed() && (textual || !connection.getAutoCommit());
    }

    public boolean hasWritten() {
        return written;
    }

    /** Whether it has read, and not written, outside Spring's transactions. Such a one is often never committed. */
    public boolean mayBeOnlyACursor() {
        return !written && ranUnder != null && ranUnder.isEmpty();
    }

    /** Whether the connection was last committed or rolled back while Spring had this bound. */
    public boolean hasEndedUnder(ConnectionHolder holder) {
        return endedUnder.contains(holder);
    }

    /** Has it told of the savepoints and the end of the present transaction, which then counts as one that has written. */
    public void register(TransactionSynchronization synchronization) {
        synchronizations.add(synchronization);
        written = true;
    }

    /** Has the present transaction committed if Spring gives the connection back without ending it. */
    public void commitUnlessEnded() {
        commitsAtClose = true;
    }

    /** Does now what {@link #commitUnlessEnded} has asked for, or else rolls that back. */
    public void settle(boolean commit) {
        try {
            if (commitsAtClose && commit) {
                connection.commit();
            } else if (commitsAtClose) {
                connection.rollback();
            }
        } catch (SQLException failure) {
            LOG.error("A message that was stored after its transaction had ended may be lost, since its own commit"
                    + " failed: " + DataSources.describe(failure));
        }
    }

    /** {@code before} is whether the connection was in auto-commit mode. */
    void autoCommitSwitchedOff(boolean before) {
        if (before && !textual) {
            reset();
        }
        begin();
    }

    private void begin() {
        if (listedIn == null) {
            ranUnder = null;
            begunInSpringScope = inSpringScope();
        }
        list();
    }

    // A connection may be handed from one thread to another.
    @SuppressWarnings("ReferenceEquality")
    private void list() {
        List<TransactionTracker> own = OF_THREAD.get();
        if (listedIn != own) {
            unlist();
            own.add(this);
            listedIn = own;
        }
    }

    private void unlist() {
        if (listedIn != null) {
            listedIn.remove(this);
            listedIn = null;
        }
    }

    void before(Plan plan) {
        for (SqlStatement statement : plan.statements()) {
            if (statement.kind() == SqlStatement.Kind.CONTROL) {
                control(statement);
                continue;
            }
            if (ranUnder == null) {
                ranUnder = bound();
            }
            if (statement.kind() == SqlStatement.Kind.WRITE) {
                written = true;
                list();
            }
        }
    }

    private void control(SqlStatement statement) {
        switch (statement.verb()) {
            case "begin", "start" -> {
                textual = true;
                begin();
            }
            case "commit", "end" -> ended(true);
            case "rollback", "abort" -> {
                if (!statement.mentions("to")) {
                    ended(false);
                }
            }
            default -> {}
        }
    }

    Savepoint savepointSet(Savepoint savepoint) {
        synchronizations.forEach(synchronization -> synchronization.savepoint(savepoint));
        return savepoint;
    }

    void rolledBackTo(Savepoint savepoint) {
        synchronizations.forEach(synchronization -> synchronization.savepointRollback(savepoint));
    }

    /** Runs a commit or a rollback. The transaction is over even if that fails. */
    void end(boolean commit, SqlAction action) throws SQLException {
        boolean committed = false;
        try {
            action.run();
            committed = commit;
        } finally {
            ended(committed);
        }
    }

    private void ended(boolean committed) {
        endedUnder = bound();
        for (TransactionSynchronization synchronization : synchronizations) {
            synchronization.afterCompletion(
                    committed
                            ? TransactionSynchronization.STATUS_COMMITTED
                            : TransactionSynchronization.STATUS_ROLLED_BACK);
        }
        synchronizations.clear();
        reset();
    }

    private void reset() {
        unlist();
        textual = false;
        written = false;
        commitsAtClose = false;
        ranUnder = null;
    }

    void closing() {
        settle(true);
        ended(false);
    }
}

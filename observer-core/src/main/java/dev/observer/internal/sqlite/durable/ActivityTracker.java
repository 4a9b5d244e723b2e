package dev.observer.internal.sqlite.durable;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.session.Access;
import dev.observer.internal.sqlite.session.Activity;
import dev.observer.internal.support.Deadline;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tells the {@link IdleGate} when one connection may have a transaction, and the {@link ListenerGate} when that has read or
 * written. A query that is still being read counts as one.
 */
final class ActivityTracker implements Activity {

    private static final Log LOG = LogFactory.getLog(ActivityTracker.class);

    /** In pages. SQLite also reads the lowest byte as a switch, so the number is odd. */
    private static final int LISTENERS_SPILL_SIZE = 20_001;

    private static final long BETWEEN_TRIES_NANOS = 2_000_000;

    private final RawConnection sql;
    private final StoredLog storedLog;
    private final ListenerGate.Client client;
    private final ReentrantLock lock = new ReentrantLock();
    private final Set<Statement> reading = new HashSet<>();

    private volatile boolean inside;
    private boolean begunByText;
    /** Whether its open transaction has read or written. */
    private boolean used;

    private int calls;
    /** The value of cache_spill to go back to after a listener's transaction, or 0. */
    private long spillSize;

    ActivityTracker(RawConnection sql, StoredLog storedLog) {
        this.sql = sql;
        this.storedLog = storedLog;
        this.client = storedLog.listenerGate().client(this::rollBack);
    }

    @Override
    public <T> T during(@Nullable Statement statement, Access access, SqlCall<T> call) throws SQLException {
        update(() -> {
            calls++;
            reading.remove(statement);
        });
        boolean rows = false;
        boolean ended = false;
        try {
            T result = storedLog.isOn() ? admit(access, call) : call.call();
            rows = result instanceof ResultSet || Boolean.TRUE.equals(result);
            ended = access == Access.COMMIT || access == Access.ROLLBACK;
            return result;
        } finally {
            leave(statement, access, rows, ended);
        }
    }

    private <T> T admit(Access access, SqlCall<T> call) throws SQLException {
        boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
        ListenerGate.Turn turn = client.enter(
                access == Access.READ && locksAtFirstStatement() ? Access.WRITE : access,
                !readOnly && (begunByText || isManual()),
                readOnly && !storedLog.idleGate().readsBlockCommits());
        return turn == null ? call.call() : asListener(turn, access, call);
    }

    private boolean locksAtFirstStatement() {
        return isManual()
                && sql.db().getConfig().isExplicitReadOnly()
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    }

    private <T> T asListener(ListenerGate.Turn turn, Access access, SqlCall<T> call) throws SQLException {
        sql.callLock().lock();
        try {
            // Once SQLite has rolled a transaction back, the driver commits each later statement by itself.
            if (isManual() && sql.begin("BEGIN")) {
                turn.rolledBack();
            }
            if (access != Access.ROLLBACK) {
                turn.requireIntact();
            }
            // Before a read too: another process's commit would otherwise fail the write that follows.
            if (turn.takeLock()) {
                lockForWriting(turn);
                holdPagesBack();
            }
            return call.call();
        } finally {
            try {
                if (access == Access.COMMIT || access == Access.ROLLBACK) {
                    turn.close();
                    spillAgain();
                }
            } finally {
                sql.callLock().unlock();
            }
        }
    }

    /** It waits outside SQLite, and without the call lock: the holder may be about to ask this listener to yield. */
    private void lockForWriting(ListenerGate.Turn turn) throws SQLException {
        int timeout = (int) sql.query("PRAGMA busy_timeout").get(0).number(0);
        Deadline deadline = Deadline.after(Duration.ofMillis(timeout));
        while (true) {
            sql.db().busy_timeout(0);
            try {
                sql.lockForWriting();
                return;
            } catch (SQLException failure) {
                if (!RawConnection.isBusy(failure) || deadline.hasPassed()) {
                    throw failure;
                }
            } finally {
                sql.db().busy_timeout(timeout);
            }
            sql.callLock().unlock();
            LockSupport.parkNanos(BETWEEN_TRIES_NANOS);
            sql.callLock().lock();
            if (turn.hasYielded()) {
                sql.begin("BEGIN");
                turn.requireIntact();
            }
        }
    }

    /** Outside WAL mode, a transaction that outgrows the page cache locks readers out until it ends. */
    private void holdPagesBack() throws SQLException {
        if (storedLog.idleGate().readsBlockCommits() && spillSize == 0) {
            spillSize = sql.query("PRAGMA main.cache_spill").get(0).number(0);
            if (spillSize != 0) {
                sql.run("PRAGMA main.cache_spill = " + Math.max(LISTENERS_SPILL_SIZE, spillSize | 1));
            }
        }
    }

    private void spillAgain() {
        try {
            if (spillSize != 0) {
                sql.run("PRAGMA main.cache_spill = " + (spillSize | 1));
            }
            spillSize = 0;
        } catch (SQLException closed) {
            LOG.debug("Could not reset cache_spill.", closed);
        }
    }

    /** Frees the write lock that a listener has on this connection. Another thread calls it, and waits for a running statement. */
    private void rollBack() {
        sql.callLock().lock();
        try {
            if (client.isYielding() && sql.inTransaction()) {
                openQueries().forEach(JdbcUtils::closeStatement);
                sql.runOften("ROLLBACK");
            }
        } catch (SQLException failure) {
            LOG.debug(
                    "Could not roll a listener's transaction back. The application's write waits for its lock.",
                    failure);
        } finally {
            sql.callLock().unlock();
        }
    }

    private void leave(@Nullable Statement statement, Access access, boolean rows, boolean ended) {
        boolean begun = statement == null ? storedLog.isOn() && mayBeInTransaction() : begunByText;
        update(() -> {
            calls--;
            begunByText = begun;
            used = !ended && (begun || isManual()) && (used || access == Access.READ || access == Access.WRITE);
            if (rows && statement != null) {
                reading.add(statement);
            }
        });
    }

    @Override
    public void resultsEnded(Statement statement) {
        update(() -> reading.remove(statement));
    }

    @Override
    public boolean hasOpenQueries() {
        return !openQueries().isEmpty();
    }

    private List<Statement> openQueries() {
        lock.lock();
        try {
            return List.copyOf(reading);
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void released() {
        lock.lock();
        try {
            reading.clear();
            used = false;
            client.released();
            move(false);
        } finally {
            lock.unlock();
        }
    }

    private boolean mayBeInTransaction() {
        try {
            return !isManual() && sql.inTransaction();
        } catch (SQLException closed) {
            return false;
        }
    }

    private boolean isManual() {
        return !sql.connection().getConnectionConfig().isAutoCommit();
    }

    private void update(Runnable change) {
        lock.lock();
        try {
            change.run();
            if (storedLog.isOn()) {
                boolean busy = calls > 0 || used || !reading.isEmpty();
                if (!busy) {
                    client.leave();
                }
                move(busy || begunByText || isManual());
            }
        } finally {
            lock.unlock();
        }
    }

    private void move(boolean in) {
        if (in && !inside) {
            storedLog.idleGate().enter();
        } else if (inside && !in) {
            storedLog.idleGate().leave();
        }
        inside = in;
    }
}

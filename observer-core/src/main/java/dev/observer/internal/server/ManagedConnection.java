package dev.observer.internal.server;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One of Observer's own connections, outside the pool, on which threads take turns. It is opened when it is first used, and
 * again after it has broken.
 *
 * @param <S> what work runs its SQL on
 */
public abstract class ManagedConnection<S> {

    private static final Log LOG = LogFactory.getLog(ManagedConnection.class);

    /** After a longer pause the server may have restarted unnoticed. */
    private static final Duration TRUSTED_FOR = Duration.ofMillis(500);

    private static final int VALIDATION_SECONDS = 2;

    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile @Nullable Connection open;
    private Deadline trusted = Deadline.after(Duration.ZERO);

    /** Makes a connection in autocommit mode. */
    protected abstract Connection connect() throws SQLException;

    /** Runs the work during this thread's turn, as a rule on {@link #connection()}. */
    protected abstract <T> T run(SqlFunction<S, T> work) throws SQLException;

    /** Whether the work after this failure should get a new connection. */
    protected abstract boolean isSpoiledBy(Exception failure);

    /**
     * For work of several round trips. The server ends the transaction if this process freezes in between.
     *
     * @param lockTimeout how long to wait for each lock, or as near to that as the server can
     */
    public abstract <T> T inTransaction(Duration lockTimeout, SqlFunction<Connection, T> work) throws SQLException;

    /** For work that only reads, which needs no transaction where the session's own settings will do. */
    public abstract <T> T read(Duration lockTimeout, SqlFunction<Connection, T> work) throws SQLException;

    /** Whether a transaction failed only because another was in its way, so that it may be tried again. */
    public abstract boolean isLockConflict(SQLException failure);

    public final <T> T call(SqlFunction<S, T> work) throws SQLException {
        lock.lock();
        try {
            Connection before = open;
            if (before != null && trusted.hasPassed() && !before.isValid(VALIDATION_SECONDS)) {
                disconnect();
            }
            T result = run(work);
            trusted = Deadline.after(TRUSTED_FOR);
            return result;
        } catch (SQLException | RuntimeException failure) {
            if (isSpoiledBy(failure)) {
                disconnect();
            }
            throw failure;
        } catch (Error failure) {
            // The driver may have read only a part of an answer, and would take the rest for the next one.
            disconnect();
            throw failure;
        } finally {
            // Nothing here may allocate, or a full heap would leave the lock held.
            lock.unlock();
        }
    }

    /** Takes a turn for work that can be left out. Empty if none comes within the timeout. Any failure disconnects. */
    protected final <T> Optional<T> tryTurn(Duration timeout, SqlCall<T> work)
            throws SQLException, InterruptedException {
        if (!lock.tryLock(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            return Optional.empty();
        }
        try {
            return Optional.of(work.call());
        } catch (SQLException | RuntimeException | Error failure) {
            disconnect();
            throw failure;
        } finally {
            lock.unlock();
        }
    }

    /** Only for the thread whose turn it is. */
    protected final Connection connection() throws SQLException {
        Connection connection = open;
        if (connection == null || connection.isClosed()) {
            disconnect();
            connection = connect();
            open = connection;
        }
        return connection;
    }

    protected final boolean isConnected() {
        return open != null;
    }

    /** Closes the connection, also under a call that hangs. The next call makes a new one. */
    public final void disconnect() {
        Connection connection = open;
        open = null;
        if (connection == null) {
            return;
        }
        try {
            if (lock.isLocked() && !lock.isHeldByCurrentThread()) {
                connection.abort(Runnable::run);
            }
            connection.close();
        } catch (SQLException broken) {
            LOG.debug("Could not close the connection.", broken);
        }
    }
}

package dev.observer.internal.mysql.driver;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One of the observer's own connections. It is opened when it is first used, and again after it has broken. */
public final class OwnConnection {

    private static final Log LOG = LogFactory.getLog(OwnConnection.class);

    /** After a longer pause the server may have restarted unnoticed. */
    private static final Duration TRUSTED_FOR = Duration.ofMillis(500);

    private static final int VALIDATION_SECONDS = 2;

    private final MysqlConnector connector;
    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile @Nullable Connection open;
    private Deadline trusted = Deadline.after(Duration.ZERO);

    public OwnConnection(MysqlConnector connector) {
        this.connector = connector;
    }

    /** The work gets it in autocommit mode. */
    public <T> T call(SqlFunction<Connection, T> work) throws SQLException {
        lock.lock();
        try {
            return work.apply(connection());
        } catch (SQLException failure) {
            // After a failover this server may be a replica, and a new connection would find the primary.
            if (!isLockConflict(failure)) {
                disconnect();
            }
            throw failure;
        } catch (Error failure) {
            // The driver may have read only a part of the answer, and would take the rest for the next one.
            disconnect();
            throw failure;
        } finally {
            trusted = Deadline.after(TRUSTED_FOR);
            lock.unlock();
        }
    }

    /** For work of several round trips. The server ends the transaction if this process freezes in between. */
    public <T> T inTransaction(SqlFunction<Connection, T> work) throws SQLException {
        return call(connection -> {
            MysqlConnector.execute(connection, "SET SESSION wait_timeout = 4");
            return Cleanup.always(() -> DataSources.inTransaction(connection, () -> work.apply(connection)), () -> {
                if (!connection.isClosed()) {
                    MysqlConnector.execute(connection, "SET SESSION wait_timeout = DEFAULT");
                }
            });
        });
    }

    /** A deadlock, or a wait for a lock that has timed out. */
    public static boolean isLockConflict(SQLException failure) {
        return failure.getErrorCode() == 1213 || failure.getErrorCode() == 1205;
    }

    private Connection connection() throws SQLException {
        Connection connection = open;
        if (connection == null
                || connection.isClosed()
                || (trusted.hasPassed() && !connection.isValid(VALIDATION_SECONDS))) {
            disconnect();
            connection = connector.connect();
            open = connection;
        }
        return connection;
    }

    /** Closes it, also under a call that hangs. The next call makes a new one. */
    public void disconnect() {
        Connection connection = open;
        open = null;
        if (connection == null) {
            return;
        }
        try {
            if (lock.isLocked() && !lock.isHeldByCurrentThread()) {
                connection.abort(Runnable::run);
            } else {
                connection.close();
            }
        } catch (SQLException broken) {
            LOG.debug("Could not close the connection.", broken);
        }
    }
}

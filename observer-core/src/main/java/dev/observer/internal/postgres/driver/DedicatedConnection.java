package dev.observer.internal.postgres.driver;

import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.support.Deadline;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Properties;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * The observer's own connection, outside the pool, on which it reads and listens. Where none can be made, it borrows
 * from the pool for each piece of work and receives no hints.
 */
public final class DedicatedConnection {

    private static final Log LOG = LogFactory.getLog(DedicatedConnection.class);
    private static final Duration RETRY_OWN_AFTER = Duration.ofMinutes(1);
    private static final Duration NEXT_CALL_LIKELY = Duration.ofMillis(30);
    /** A half-open socket raises no error, so every answer is waited for only this long. */
    private static final int TIMEOUT_MILLIS = 5_000;

    private static final int LONGEST_TIMEOUT_MILLIS = 640_000;

    private final CaptureContext context;
    private final String url;
    private final Login login;
    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile @Nullable Connection own;
    private Deadline nextAttempt = Deadline.after(Duration.ZERO);
    private volatile boolean listening;
    private volatile @Nullable Thread reader;
    private volatile Deadline inDemand = Deadline.after(Duration.ZERO);
    private boolean everConnected;
    private boolean warned;
    private int timeout = TIMEOUT_MILLIS;

    public DedicatedConnection(CaptureContext context, String url, Login login) {
        this.context = context;
        this.url = url;
        this.login = login;
    }

    public <T> T call(SqlFunction<Queries, T> work) throws SQLException {
        lock.lock();
        try {
            Connection connection = connection();
            return connection != null
                    ? withTimeout(connection, work)
                    : DataSources.withConnection(context.target(), borrowed -> {
                        int usual = borrowed.getNetworkTimeout();
                        try {
                            return withTimeout(borrowed, work);
                        } finally {
                            if (!borrowed.isClosed()) {
                                borrowed.setNetworkTimeout(Runnable::run, usual);
                            }
                        }
                    });
        } finally {
            if (!Thread.currentThread().equals(reader)) {
                inDemand = Deadline.after(NEXT_CALL_LIKELY);
            }
            lock.unlock();
        }
    }

    /** Whether another thread than the reader is likely to call soon. Waiting for a hint would keep it out. */
    boolean isInDemand() {
        return lock.isLocked() || !inDemand.hasPassed();
    }

    private <T> T withTimeout(Connection connection, SqlFunction<Queries, T> work) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, timeout);
        try {
            T result = Queries.on(connection, context.settings().prefix(), work);
            timeout = Math.max(TIMEOUT_MILLIS, timeout - timeout / 16);
            return result;
        } catch (SQLException failure) {
            // The work may simply be long, such as numbering days of transactions.
            if (NestedExceptionUtils.getMostSpecificCause(failure) instanceof SocketTimeoutException) {
                timeout = Math.min(LONGEST_TIMEOUT_MILLIS, timeout * 2);
            }
            throw failure;
        } catch (Error failure) {
            // The driver may have read only a part of the answer, and would take the rest for the next one.
            connection.abort(Runnable::run);
            throw failure;
        }
    }

    boolean isListening() {
        return listening;
    }

    /** Whether another backend has notified. With 0 it does not wait. Nothing of a notification is read but its sender. */
    public boolean awaitHint(int millis) throws SQLException {
        reader = Thread.currentThread();
        lock.lock();
        try {
            Connection connection = own;
            if (connection == null || !listening) {
                return false;
            }
            PGConnection driver = connection.unwrap(PGConnection.class);
            PGNotification[] hints = millis == 0 ? driver.getNotifications() : driver.getNotifications(millis);
            return hints != null && Arrays.stream(hints).anyMatch(hint -> hint.getPID() != driver.getBackendPID());
        } finally {
            lock.unlock();
        }
    }

    /** Closes the connection, also under a call that hangs. The next call makes a new one. */
    public void disconnect() {
        Connection connection = own;
        own = null;
        listening = false;
        if (connection != null) {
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

    private @Nullable Connection connection() throws SQLException {
        Connection connection = own;
        if (connection != null && !connection.isClosed()) {
            return connection;
        }
        disconnect();
        if (!nextAttempt.hasPassed()) {
            return null;
        }
        try {
            own = connect();
            everConnected = true;
        } catch (SQLException failure) {
            if (everConnected && Queries.isState(failure, "08001", "08006", "57P")) {
                throw failure;
            }
            nextAttempt = Deadline.after(RETRY_OWN_AFTER);
            warnOfPolling("no connection could be made outside the pool (" + failure.getMessage() + ")");
        }
        return own;
    }

    private Connection connect() throws SQLException {
        Connection connection = new org.postgresql.Driver().connect(url, properties());
        if (connection == null) {
            throw new SQLException("the URL is not one of the PostgreSQL driver's");
        }
        try {
            connection.setNetworkTimeout(Runnable::run, timeout);
            int announced = connection.unwrap(PGConnection.class).getBackendPID();
            listening = Queries.on(connection, context.settings().prefix(), queries -> setUp(queries, announced));
            return connection;
        } catch (SQLException failure) {
            JdbcUtils.closeConnection(connection);
            throw failure;
        }
    }

    private boolean setUp(Queries queries, int announcedPid) throws SQLException {
        // A pooler invents the process id that it announces. A LISTEN through it would land on other clients.
        boolean direct = queries.one("SELECT pg_backend_pid() = ?", row -> row.getBoolean(1), announcedPid);
        if (!queries.one("SELECT current_user = ?", row -> row.getBoolean(1), login.role())) {
            if (!direct) {
                throw new SQLException("the pool's connections act as another role");
            }
            queries.one("SELECT set_config('role', ?, false)", row -> true, login.role());
        }
        if (direct) {
            queries.query("LISTEN @schema@", row -> true);
        } else {
            warnOfPolling("the connection goes through a pooler such as PgBouncer, where LISTEN receives nothing");
        }
        return direct;
    }

    private Properties properties() {
        Properties properties = new Properties();
        properties.setProperty("loginTimeout", "10");
        for (DataSource source = context.target();
                source != null;
                source = DataSources.property(
                        source, DataSource.class, "dataSource", "targetDataSource", "resolvedDefaultDataSource")) {
            Properties more =
                    DataSources.property(source, Properties.class, "dataSourceProperties", "connectionProperties");
            if (more != null) {
                more.forEach((name, value) -> properties.setProperty(name.toString(), value.toString()));
            }
            String password = DataSources.property(source, String.class, "password");
            if (password != null) {
                properties.setProperty("password", password);
            }
        }
        properties.setProperty("prepareThreshold", "0");
        properties.setProperty("user", login.user());
        properties.setProperty("ApplicationName", context.settings().prefix());
        return properties;
    }

    private void warnOfPolling(String reason) {
        if (!warned) {
            warned = true;
            LOG.warn("Writes by other instances reach \"" + context.name()
                    + "\" by polling, up to observer.poll-interval ("
                    + context.settings().pollInterval().toMillis() + "ms) later, because " + reason + ".");
        }
    }
}

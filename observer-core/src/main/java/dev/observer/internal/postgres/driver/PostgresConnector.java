package dev.observer.internal.postgres.driver;

import dev.observer.internal.dialect.CaptureContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.postgresql.PGConnection;
import org.springframework.jdbc.support.JdbcUtils;

/** Makes connections outside the pool, as the pool would make them. */
final class PostgresConnector {

    private static final Log LOG = LogFactory.getLog(PostgresConnector.class);

    private static final Duration RETRY_REFUSED_AFTER = Duration.ofHours(1);

    private final CaptureContext context;
    private final DriverLogin driver;
    private final Login login;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** {@code direct} is false behind a pooler, which shares the session with other clients. */
    record Opened(Connection connection, int pid, boolean direct) {}

    PostgresConnector(CaptureContext context, String url, Login login) {
        this.context = context;
        this.driver = new DriverLogin(url, RETRY_REFUSED_AFTER);
        this.login = login;
    }

    Opened connect(String applicationName, int timeoutMillis) throws SQLException {
        Connection connection = driver.connect(login.user(), Credentials.of(context.target()), applicationName);
        try {
            connection.setNetworkTimeout(Runnable::run, timeoutMillis);
            int pid = connection.unwrap(PGConnection.class).getBackendPID();
            return new Opened(
                    connection,
                    pid,
                    Queries.on(connection, context.settings().prefix(), queries -> setUp(queries, pid)));
        } catch (SQLException failure) {
            JdbcUtils.closeConnection(connection);
            throw failure;
        }
    }

    private boolean setUp(Queries queries, int announcedPid) throws SQLException {
        // A pooler invents the process id that it announces.
        boolean direct = queries.one("SELECT pg_backend_pid() = ?", row -> row.getBoolean(1), announcedPid);
        // Where the pool acts as whoever logs in, the first of a series of users may be gone by now.
        if (!login.role().equals(login.user())
                && !queries.one("SELECT current_user = ?", row -> row.getBoolean(1), login.role())) {
            if (!direct) {
                throw new SQLException("the pool's connections act as another role");
            }
            queries.one("SELECT set_config('role', ?, false)", row -> true, login.role());
        }
        if (direct) {
            queries.adoptSession();
            DriverSocket.withoutWaits(queries.connection());
        } else {
            warnOfPolling("the connection goes through a pooler such as PgBouncer, where LISTEN receives nothing");
        }
        return direct;
    }

    void warnOfPolling(String reason) {
        if (!warned.getAndSet(true)) {
            LOG.warn("Writes by other instances reach \"" + context.name()
                    + "\" by polling, up to observer.poll-interval ("
                    + context.settings().pollInterval().toMillis() + "ms) later, because " + reason + ".");
        }
    }
}

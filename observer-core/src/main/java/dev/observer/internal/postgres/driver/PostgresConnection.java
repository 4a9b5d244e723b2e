package dev.observer.internal.postgres.driver;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.server.Connections;
import dev.observer.internal.server.ManagedConnection;
import dev.observer.internal.support.Deadline;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.springframework.core.NestedExceptionUtils;

/**
 * A connection that can also listen for hints. Where none can be made outside the pool, it borrows from the pool for each
 * piece of work and receives no hints.
 */
public final class PostgresConnection extends ManagedConnection<Queries> {

    private static final Duration RETRY_OWN_AFTER = Duration.ofMinutes(1);
    private static final Duration NEXT_CALL_LIKELY = Duration.ofMillis(30);
    /** A wait on the socket cannot be ended early, so this is how long a call may have to wait for a listener. */
    private static final int LISTENING_TURN_MILLIS = 20;
    /** A half-open socket raises no error, so every answer is waited for only this long. */
    private static final int TIMEOUT_MILLIS = 5_000;

    private static final int LONGEST_TIMEOUT_MILLIS = 640_000;

    private final CaptureContext context;
    private final PostgresConnector connector;
    private final String name;
    /** The last connection that was made, which may be closed by now. */
    private volatile PostgresConnector.@Nullable Opened last;

    private Deadline nextAttempt = Deadline.after(Duration.ZERO);
    private Deadline inDemand = Deadline.after(Duration.ZERO);
    private boolean listening;
    private int timeout = TIMEOUT_MILLIS;

    /** What listening has come to. */
    public enum Heard {
        HINT,
        NOTHING,
        /** The connection is busy, borrowed or behind a pooler. */
        NOT_LISTENING
    }

    private PostgresConnection(CaptureContext context, PostgresConnector connector, String name) {
        this.context = context;
        this.connector = connector;
        this.name = name;
    }

    /** The server shows each under a name that tells its role. */
    public static Connections<PostgresConnection> forInstance(CaptureContext context, String url, Login login) {
        PostgresConnector connector = new PostgresConnector(context, url, login);
        String prefix = context.settings().prefix();
        return Connections.of(role -> new PostgresConnection(
                context, connector, role.equals(Connections.READER) ? prefix : prefix + "-" + role));
    }

    @Override
    protected Connection connect() throws SQLException {
        listening = false;
        PostgresConnector.Opened opened = connector.connect(name, timeout);
        last = opened;
        return opened.connection();
    }

    @Override
    protected <T> T run(SqlFunction<Queries, T> work) throws SQLException {
        try {
            Connection own = outsidePool();
            return own != null ? withTimeout(own, requireNonNull(last).direct(), work) : borrow(work);
        } finally {
            inDemand = Deadline.after(NEXT_CALL_LIKELY);
        }
    }

    // The pool may have moved on to another user, and this one's privileges been revoked.
    @Override
    protected boolean isSpoiledBy(Exception failure) {
        return !(failure instanceof SQLException refusal) || Queries.isState(refusal, "42501");
    }

    @Override
    public <T> T inTransaction(Duration lockTimeout, SqlFunction<Connection, T> work) throws SQLException {
        return call(queries -> queries.inTransaction(lockTimeout, work));
    }

    @Override
    public <T> T read(Duration lockTimeout, SqlFunction<Connection, T> work) throws SQLException {
        return inTransaction(lockTimeout, work);
    }

    @Override
    public boolean isLockConflict(SQLException failure) {
        return Queries.isState(failure, "55P03");
    }

    private @Nullable Connection outsidePool() throws SQLException {
        if (!nextAttempt.hasPassed()) {
            return null;
        }
        try {
            return connection();
        } catch (SQLException failure) {
            if (last != null && Queries.isState(failure, "08001", "08006", "57P", "3D000")) {
                throw failure;
            }
            nextAttempt = Deadline.after(RETRY_OWN_AFTER);
            connector.warnOfPolling("no connection could be made outside the pool (" + failure.getMessage() + ")");
            return null;
        }
    }

    private <T> T borrow(SqlFunction<Queries, T> work) throws SQLException {
        return DataSources.withConnection(context.target(), borrowed -> {
            int original = borrowed.getNetworkTimeout();
            return Cleanup.always(() -> withTimeout(borrowed, false, work), () -> {
                if (!borrowed.isClosed()) {
                    borrowed.setNetworkTimeout(Runnable::run, original);
                }
            });
        });
    }

    private <T> T withTimeout(Connection connection, boolean ownSession, SqlFunction<Queries, T> work)
            throws SQLException {
        connection.setNetworkTimeout(Runnable::run, timeout);
        try {
            T result = Queries.on(connection, context.settings().prefix(), ownSession, work);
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
            Cleanup.after(failure, () -> connection.abort(Runnable::run));
            throw failure;
        }
    }

    /**
     * Waits a short while for a notification from another backend than {@code ours}. Nothing of a notification is read
     * but its sender. Having only just begun to listen counts as a hint, since one may have been missed.
     */
    Heard awaitHint(PostgresConnection... ours) throws SQLException, InterruptedException {
        return tryTurn(Duration.ofMillis(LISTENING_TURN_MILLIS), () -> listen(ours))
                .orElse(Heard.NOTHING);
    }

    private Heard listen(PostgresConnection... ours) throws SQLException {
        Connection own = outsidePool();
        // A LISTEN through a pooler would land on other clients.
        if (own == null || !requireNonNull(last).direct()) {
            return Heard.NOT_LISTENING;
        }
        if (!listening) {
            withTimeout(own, true, queries -> queries.query("LISTEN @schema@", row -> true));
            listening = true;
            return Heard.HINT;
        }
        PGNotification[] hints =
                own.unwrap(PGConnection.class).getNotifications(inDemand.hasPassed() ? LISTENING_TURN_MILLIS : 1);
        return hints != null
                        && Arrays.stream(hints)
                                .anyMatch(hint -> Arrays.stream(ours).noneMatch(one -> one.sent(hint)))
                ? Heard.HINT
                : Heard.NOTHING;
    }

    private boolean sent(PGNotification hint) {
        return isConnected() && requireNonNull(last).pid() == hint.getPID();
    }
}

package dev.observer.internal.postgres.driver;

import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.support.Deadline;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.springframework.core.NestedExceptionUtils;

/**
 * One of the observer's own connections, outside the pool. Where none can be made, it borrows from the pool for each
 * piece of work and receives no hints.
 */
public final class DedicatedConnection {

    private static final Log LOG = LogFactory.getLog(DedicatedConnection.class);
    private static final Duration RETRY_OWN_AFTER = Duration.ofMinutes(1);
    private static final Duration NEXT_CALL_LIKELY = Duration.ofMillis(30);
    /** After a longer pause the server may have restarted unnoticed. */
    private static final Duration TRUSTED_FOR = Duration.ofMillis(500);

    private static final int VALIDATION_SECONDS = 2;
    /** A wait on the socket cannot be ended early, so this is how long a call may have to wait for a listener. */
    private static final int LISTENING_TURN_MILLIS = 20;
    /** A half-open socket raises no error, so every answer is waited for only this long. */
    private static final int TIMEOUT_MILLIS = 5_000;

    private static final int LONGEST_TIMEOUT_MILLIS = 640_000;

    private final CaptureContext context;
    private final PostgresConnector connector;
    private final String name;
    private final ReentrantLock lock = new ReentrantLock(true);
    private volatile PostgresConnector.@Nullable Opened own;
    private Deadline nextAttempt = Deadline.after(Duration.ZERO);
    private Deadline trusted = Deadline.after(Duration.ZERO);
    private Deadline inDemand = Deadline.after(Duration.ZERO);
    private boolean listening;
    private boolean everConnected;
    private int timeout = TIMEOUT_MILLIS;

    /** What listening has come to. */
    public enum Heard {
        HINT,
        NOTHING,
        /** The connection is busy, borrowed or behind a pooler. */
        NOT_LISTENING
    }

    DedicatedConnection(CaptureContext context, PostgresConnector connector, String name) {
        this.context = context;
        this.connector = connector;
        this.name = name;
    }

    public <T> T call(SqlFunction<Queries, T> work) throws SQLException {
        lock.lock();
        try {
            PostgresConnector.Opened before = own;
            if (before != null && trusted.hasPassed() && !before.connection().isValid(VALIDATION_SECONDS)) {
                disconnect();
            }
            PostgresConnector.Opened opened = open();
            return opened != null ? withTimeout(opened.connection(), work) : borrow(work);
        } catch (SQLException failure) {
            // The pool may have moved on to another user, and this one's privileges been revoked.
            if (Queries.isState(failure, "42501")) {
                disconnect();
            }
            throw failure;
        } catch (RuntimeException | Error failure) {
            // On a full heap even the abort can fail, and so can the validation, in the middle of an answer.
            disconnect();
            throw failure;
        } finally {
            trusted = Deadline.after(TRUSTED_FOR);
            inDemand = Deadline.after(NEXT_CALL_LIKELY);
            lock.unlock();
        }
    }

    private <T> T borrow(SqlFunction<Queries, T> work) throws SQLException {
        return DataSources.withConnection(context.target(), borrowed -> {
            int original = borrowed.getNetworkTimeout();
            return Cleanup.always(() -> withTimeout(borrowed, work), () -> {
                if (!borrowed.isClosed()) {
                    borrowed.setNetworkTimeout(Runnable::run, original);
                }
            });
        });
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
            Cleanup.after(failure, () -> connection.abort(Runnable::run));
            throw failure;
        }
    }

    /**
     * Waits a short while for a notification from another backend than {@code ours}. Nothing of a notification is read
     * but its sender. Having only just begun to listen counts as a hint, since one may have been missed.
     */
    Heard awaitHint(DedicatedConnection... ours) throws SQLException, InterruptedException {
        if (!lock.tryLock(LISTENING_TURN_MILLIS, TimeUnit.MILLISECONDS)) {
            return Heard.NOTHING;
        }
        try {
            PostgresConnector.Opened opened = open();
            // A LISTEN through a pooler would land on other clients.
            if (opened == null || !opened.direct()) {
                return Heard.NOT_LISTENING;
            }
            if (!listening) {
                withTimeout(opened.connection(), queries -> queries.query("LISTEN @schema@", row -> true));
                listening = true;
                return Heard.HINT;
            }
            PGNotification[] hints = opened.connection()
                    .unwrap(PGConnection.class)
                    .getNotifications(inDemand.hasPassed() ? LISTENING_TURN_MILLIS : 1);

            return hints != null
                            && Arrays.stream(hints)
                                    .anyMatch(hint -> Arrays.stream(ours).noneMatch(one -> one.sent(hint)))
                    ? Heard.HINT
                    : Heard.NOTHING;
        } catch (SQLException | RuntimeException | Error failure) {
            disconnect();
            throw failure;
        } finally {
            lock.unlock();
        }
    }

    private boolean sent(PGNotification hint) {
        PostgresConnector.Opened opened = own;
        return opened != null && opened.pid() == hint.getPID();
    }

    /** Closes the connection, also under a call that hangs. The next call makes a new one. */
    public void disconnect() {
        PostgresConnector.Opened opened = own;
        own = null;
        if (opened != null) {
            try {
                if (lock.isLocked() && !lock.isHeldByCurrentThread()) {
                    opened.connection().abort(Runnable::run);
                }
                opened.connection().close();
            } catch (SQLException broken) {
                LOG.debug("Could not close the connection.", broken);
            }
        }
    }

    private PostgresConnector.@Nullable Opened open() throws SQLException {
        PostgresConnector.Opened opened = own;
        if (opened != null && !opened.connection().isClosed()) {
            return opened;
        }
        disconnect();
        listening = false;
        if (!nextAttempt.hasPassed()) {
            return null;
        }
        try {
            own = connector.connect(name, timeout);
            everConnected = true;
        } catch (SQLException failure) {
            if (everConnected && Queries.isState(failure, "08001", "08006", "57P", "3D000")) {
                throw failure;
            }
            nextAttempt = Deadline.after(RETRY_OWN_AFTER);
            connector.warnOfPolling("no connection could be made outside the pool (" + failure.getMessage() + ")");
        }
        return own;
    }
}

package dev.observer.internal.postgres.session;

import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.entry.Contexts;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.AutoSave;

/**
 * Gives the trigger a change's context, in a setting that reaches no other user of the connection.
 *
 * <p>In the application's transaction the setting is local to that. In autocommit mode it is local to a transaction of
 * ours around the statement. A statement that would behave differently there has it set for the session instead, and
 * reset straight after, but only if no pooler shares that session.
 *
 * <p>Under logical capture a message in the WAL goes with the setting. A rollback to a savepoint undoes both.
 */
final class PostgresContextSender {
    private static final Log LOG = LogFactory.getLog(PostgresContextSender.class);

    private static final Scope NOTHING_TO_END = () -> {};

    private final Connection connection;
    private final String prefix;
    private final Supplier<Map<String, String>> values;
    private final ContextRoute route;

    private boolean sendsMessages;
    /** What the open transaction has been given; null where a rollback to a savepoint may have changed that. */
    private @Nullable Map<String, String> sent = Map.of();

    /** Lasts as long as the statement that it was opened for. */
    interface Scope extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    /** What a call to the driver will run. It is asked only where there is a context to send or to withdraw. */
    public interface Work {
        StatementEffect effect(BaseConnection driver);

        /** Whether it has a BEGIN, a COMMIT or the like among its statements. */
        default boolean steers() {
            return false;
        }

        /** Whether it is a batch, a procedure or a block, rather than DDL or maintenance. */
        default boolean mayChangeRows() {
            return true;
        }

        /** Whether DDL can outdate its prepared result. The driver then repeats it, but only outside a transaction. */
        default boolean returnsRows() {
            return false;
        }
    }

    PostgresContextSender(
            Connection connection, String prefix, Supplier<Map<String, String>> values, ContextRoute route) {
        this.route = route;
        this.connection = connection;
        this.prefix = prefix;
        this.values = values;
    }

    /** The transaction has ended, or a part of it may have. */
    void steered() {
        if (sent != null && !sent.isEmpty()) {
            sent = null;
        }
    }

    <T> T run(Work work, SqlCall<T> call) throws SQLException {
        Scope scope = open(work);
        try (scope) {
            return call.call();
        }
    }

    Scope open(Work work) throws SQLException {
        Map<String, String> wanted = values.get();
        if (wanted.isEmpty() && wanted.equals(sent)) {
            return NOTHING_TO_END;
        }
        if (sendsMessages != route.needsMessages()) {
            sendsMessages = !sendsMessages;
            steered();
        }
        BaseConnection driver = driver();
        TransactionState state = driver.getTransactionState();
        if (state == TransactionState.IDLE) {
            sent = Map.of();
        }
        if (state == TransactionState.FAILED || wanted.equals(sent)) {
            return NOTHING_TO_END;
        }
        StatementEffect effect = work.effect(driver);
        if (effect == StatementEffect.NONE) {
            return NOTHING_TO_END;
        }
        if (state == TransactionState.IDLE && connection.getAutoCommit()) {
            return effect == StatementEffect.QUERY ? NOTHING_TO_END : openAlone(work, effect, wanted);
        }
        if (effect != StatementEffect.QUERY || !driver.hintReadOnly() || connection.getAutoCommit()) {
            Contexts.requireWithinLimit(wanted);
            execute(setLocal(wanted));
            // Even if it is empty now, a rollback to a savepoint could bring an earlier value back.
            sent = wanted.isEmpty() ? null : wanted;
        }
        return NOTHING_TO_END;
    }

    private Scope openAlone(Work work, StatementEffect effect, Map<String, String> wanted) throws SQLException {
        Contexts.requireWithinLimit(wanted);
        // Such a text may leave a transaction open, whose rollback would undo our reset.
        if (work.steers()) {
            return withoutContext(
                    wanted, "its text has a BEGIN or a COMMIT of its own", "Send that as a separate statement");
        }
        if (effect == StatementEffect.ONE_TRANSACTION) {
            if (work.returnsRows() && !sendsMessages && setForSession(wanted)) {
                return this::resetSession;
            }
            execute("BEGIN; " + setLocal(wanted));
            return new OwnTransaction(work.returnsRows());
        }
        if (sendsMessages && work.mayChangeRows()) {
            route.prepareForOwnTransactions();
        }
        return setForSession(wanted)
                ? this::resetSession
                : withoutContext(
                        wanted,
                        "it may commit on its way, as a batch or a procedure does, and a pooler such as PgBouncer shares the session",
                        "Run it in a transaction");
    }

    private static Scope withoutContext(Map<String, String> wanted, String cause, String remedy) {
        if (!Contexts.withoutOwnValues(wanted).isEmpty()) {
            LOG.warn("A statement in autocommit mode runs without its ChangeContext, because " + cause + ". " + remedy
                    + ".");
        }
        return NOTHING_TO_END;
    }

    // A pooler that hands sessions around has no one server process to name at the login, so it makes a number up.
    private boolean setForSession(Map<String, String> wanted) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet set = statement.executeQuery(sessionSettings()
                        .map(name -> "pg_catalog.set_config('" + prefix + "." + name + "', '" + Pairs.encode(wanted)
                                + "', false)")
                        .collect(Collectors.joining(
                                ", ",
                                "SELECT ",
                                " WHERE pg_catalog.pg_backend_pid() = " + driver().getBackendPID())))) {
            return set.next();
        }
    }

    private Stream<String> sessionSettings() {
        return sendsMessages ? Stream.of("context", "session_context") : Stream.of("context");
    }

    // The application's statement has committed, so it must not seem to fail.
    private void resetSession() throws SQLException {
        try {
            execute(sessionSettings()
                    .map(name -> "RESET " + SqlText.quote(prefix) + "." + name)
                    .collect(Collectors.joining("; ")));
        } catch (SQLException failure) {
            if (!connection.isClosed()) {
                LOG.warn("Closing a connection whose ChangeContext could not be reset: " + failure);
                driver().close();
            }
        }
    }

    private String setLocal(Map<String, String> wanted) {
        String text = "'" + Pairs.encode(wanted) + "'";
        String set = "SET LOCAL " + SqlText.quote(prefix) + ".context = " + text;
        return !sendsMessages
                ? set
                : set + "; SELECT pg_catalog.pg_logical_emit_message(true, '" + prefix + ".context', " + text
                        + "::pg_catalog.text) WHERE pg_catalog.current_setting('transaction_read_only') = 'off'";
    }

    private BaseConnection driver() throws SQLException {
        return connection.unwrap(BaseConnection.class);
    }

    // By way of the pool, which then knows that there is a transaction to roll back.
    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private final class OwnTransaction implements Scope {

        private final AutoSave original = driver().getQueryExecutor().getAutoSave();

        // Within a transaction, the driver repeats an outdated statement only if it has a savepoint to go back to.
        OwnTransaction(boolean mayBeOutdated) throws SQLException {
            if (mayBeOutdated && original == AutoSave.NEVER) {
                driver().setAutosave(AutoSave.CONSERVATIVE);
            }
        }
        // The server's verdict counts: the driver also throws after a success, as executeUpdate does when rows come.
        @Override
        public void close() throws SQLException {
            driver().setAutosave(original);
            execute(driver().getTransactionState() == TransactionState.FAILED ? "ROLLBACK" : "COMMIT");
        }
    }
}

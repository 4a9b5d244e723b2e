package dev.observer.internal.durable.listener;

import dev.observer.internal.durable.DatabaseUnavailableException;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.jdbc.TransactionWatch;
import dev.observer.internal.state.ListenerTurn;
import dev.observer.internal.support.ConfigurationException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Runs work in a transaction of the application's own transaction manager, and hands it that transaction's connection. */
public final class Transactions {
    private static final Log LOG = LogFactory.getLog(Transactions.class);

    /** A lost connection, a server that is stopping or has run out of something, and a transaction that lost to another. */
    private static final Pattern NOT_THE_LISTENERS = Pattern.compile("(08|57P|53|40).*");

    private final TransactionTemplate template;
    private final DataSource dataSource;

    /** Null unless the transactions are JTA's. */
    private final @Nullable Enlistment enlistment;

    private Transactions(PlatformTransactionManager manager, DataSource dataSource, String user) {
        this.template = new TransactionTemplate(manager);
        this.enlistment = manager instanceof JtaTransactionManager ? new Enlistment(template, dataSource, user) : null;
        this.dataSource = dataSource;
    }

    /** Chooses the first manager that works on this DataSource, or on one that leads to it, or else JTA's. {@code user} is for the error. */
    public static Transactions of(List<PlatformTransactionManager> managers, DataSource observed, String user) {
        for (PlatformTransactionManager manager : managers) {
            // JPA's and JDBC's managers share no interface for this.
            Method getter = ClassUtils.getMethodIfAvailable(manager.getClass(), "getDataSource");
            if (getter != null
                    && ReflectionUtils.invokeMethod(getter, manager) instanceof DataSource managed
                    && leadsTo(managed, observed)) {
                return new Transactions(manager, managed, user);
            }
        }
        for (PlatformTransactionManager manager : managers) {
            if (manager instanceof JtaTransactionManager) {
                Transactions global = new Transactions(manager, observed, user);
                try {
                    global.requireEnlisted();
                } catch (DataAccessException | TransactionException unavailable) {
                    LOG.debug(
                            "Whether the DataSource joins JTA's transactions is checked before the first call.",
                            unavailable);
                }
                return global;
            }
        }
        throw new ConfigurationException(
                user + " runs in a transaction, but no transaction manager works on its DataSource.",
                "Define a JdbcTransactionManager or a JpaTransactionManager for it.");
    }

    private void requireEnlisted() {
        if (enlistment != null) {
            enlistment.require();
        }
    }

    private static boolean leadsTo(@Nullable DataSource managed, DataSource observed) {
        if (managed instanceof AbstractRoutingDataSource router && !managed.equals(observed)) {
            return router.getResolvedDataSources().values().stream().anyMatch(route -> leadsTo(route, observed));
        }
        return managed != null
                && (managed.equals(observed)
                        || (managed instanceof DelegatingDataSource delegating
                                && leadsTo(delegating.getTargetDataSource(), observed)));
    }

    /**
     * Calls a listener between two pieces of our own work. What the listener throws is passed on, and so is a failure of
     * the commit, which its writes may have caused.
     *
     * @throws DatabaseUnavailableException if the listener was not called, or the database failed after it had returned
     * @throws YieldedException if it has to be called again
     */
    public <T> void run(
            ListenerContext session,
            SqlFunction<Connection, T> before,
            Consumer<T> listener,
            SqlFunction<Connection, ?> after) {
        boolean[] called = {false};
        boolean[] returned = {false};
        ListenerTurn turn = session.storage().state().awaitTurn(session.record().name(), session::mayCall);
        try (turn) {
            if (turn.hasYielded()) {
                throw new YieldedException();
            }
            requireEnlisted();
            run(
                    connection -> {
                        T prepared = before.apply(connection);
                        turn.begin(connection);
                        try (TransactionWatch watch = new TransactionWatch(connection)) {
                            called[0] = true;
                            listener.accept(prepared);
                            returned[0] = true;
                            requireIntact(watch);
                        }
                        return true;
                    },
                    after);
        } catch (RuntimeException | Error failure) {
            if (turn.hasYielded()) {
                throw turn.isTooSlow() ? tooSlow(failure) : new YieldedException();
            }
            if (!called[0] || (returned[0] && isOutage(failure))) {
                throw new DatabaseUnavailableException(
                        (called[0] ? "commit" : "begin") + " the listener's transaction", failure);
            }
            ReflectionUtils.rethrowRuntimeException(first(failure));
        }
    }

    private static void requireIntact(TransactionWatch watch) {
        try {
            watch.requireIntact();
        } catch (SQLException gone) {
            throw new UnexpectedRollbackException(
                    "The listener returned after its transaction had been rolled back. Let the database's error propagate.",
                    gone);
        }
    }

    private static RuntimeException tooSlow(Throwable failure) {
        return new TransactionTimedOutException(
                "The listener kept the write lock from the application for too long, and was rolled back."
                        + " Do slow work before its first statement, and wait for no other thread's write after it.",
                failure);
    }

    /** A failed rollback hides what led to it. */
    private static Throwable first(Throwable failure) {
        return failure instanceof TransactionSystemException rollback && rollback.getApplicationException() != null
                ? rollback.getApplicationException()
                : failure;
    }

    private static boolean isOutage(Throwable failure) {
        for (Throwable cause = first(failure); cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException sql
                    && NOT_THE_LISTENERS
                            .matcher(String.valueOf(sql.getSQLState()))
                            .matches()) {
                return true;
            }
        }
        return false;
    }

    /** {@code last} takes locks that others wait for, so it follows all that the work has put off until the commit. */
    private void run(SqlFunction<Connection, ?> work, SqlFunction<Connection, ?> last) {
        template.executeWithoutResult(status -> {
            Assert.state(
                    enlistment != null || TransactionSynchronizationManager.hasResource(dataSource),
                    "The transaction manager does not share its connection with JDBC code. Give it a JpaDialect that does.");
            onConnection(work);
            TransactionSynchronization ending = new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    status.flush();
                    onConnection(last);
                }
            };
            if (TransactionSynchronizationManager.isSynchronizationActive()) {
                TransactionSynchronizationManager.registerSynchronization(ending);
            } else {
                ending.beforeCommit(false);
            }
        });
    }

    private void onConnection(SqlFunction<Connection, ?> work) {
        Connection connection = DataSourceUtils.getConnection(dataSource);
        try {
            work.apply(connection);
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("A durable consumer's transaction", null, failure);
        } finally {
            DataSourceUtils.releaseConnection(connection, dataSource);
        }
    }
}

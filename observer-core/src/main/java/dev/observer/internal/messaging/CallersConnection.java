package dev.observer.internal.messaging;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.jdbc.TransactionTracker;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.state.StoreSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs statements on a table of messages, in the caller's transaction if there is one. */
final class CallersConnection {
    private final JdbcTemplate jdbc;
    private final DataSource dataSource;
    private final MessageTables tables;
    private final Supplier<Boolean> jta;
    private final @Nullable Object wrapper;

    /** {@code jta} says whether the application's transactions may end after their connections are closed. */
    CallersConnection(DataSource dataSource, MessageTables tables, Supplier<Boolean> jta) {
        this.jta = jta;
        this.jdbc = new JdbcTemplate(dataSource);
        this.dataSource = dataSource;
        this.tables = tables;
        this.wrapper = DataSourceProxy.identity(dataSource);
    }

    public interface Work<T> {
        T run(Connection connection, String table) throws SQLException;
    }

    /** For use within some work, when the database is known. */
    StoreSql sql() {
        return tables.sql();
    }

    <T> T read(MessageTable table, Work<T> work) {
        return run(false, connection -> work.run(connection, tables.name(connection, table)));
    }

    <T> T write(MessageTable table, Work<T> work) {
        return write(table, null, work);
    }

    /** The same for work that stores a message under this key. */
    <T> T write(MessageTable table, @Nullable String key, Work<T> work) {
        return run(true, connection -> {
            if (key != null) {
                requireStoredExactly(connection, key);
            }
            return work.run(connection, tables.name(connection, table));
        });
    }

    /** An encoding that lacks a character may put another in its place, and so make one key of two. */
    private static void requireStoredExactly(Connection connection, String key) throws SQLException {
        if (key.chars().anyMatch(next -> next >= 0x80)
                && !Fragment.of("SELECT ", Fragment.value(key))
                        .query(connection, row -> key.equals(row.getString(1)))
                        .get(0)) {
            throw new IllegalArgumentException("A key has a character that the encoding of the database or of the"
                    + " connection lacks, so it cannot be stored exactly. Use UTF-8, or pass the key URL-encoded.");
        }
    }

    private <T> T run(boolean writes, SqlFunction<Connection, T> work) {
        ConnectionHolder bound = bound();
        if (bound == null) {
            // Before any is borrowed, since the pool may have no second connection.
            TransactionTracker plain = plain(writes, null);
            if (plain != null) {
                return runIn(plain, work);
            }
        }
        return requireNonNull(jdbc.execute((Connection connection) -> {
            TransactionTracker tracker = TransactionTracker.of(connection);
            Scope scope = scope(bound, tracker);
            TransactionTracker plain = bound == null || scope == Scope.TRANSACTION ? null : plain(writes, tracker);
            if (plain != null) {
                return runIn(plain, work);
            }
            T result = work.apply(connection);
            // Spring or the pool would roll the message back when the connection returns.
            if (writes && !connection.getAutoCommit()) {
                if (scope == Scope.NONE) {
                    connection.commit();
                } else if (tracker != null
                        && scope != Scope.PLAIN_TRANSACTION
                        && !(scope == Scope.TRANSACTION && jta.get())) {
                    commitLater(tracker, scope);
                }
            }
            return result;
        }));
    }

    /** What the connection that Spring gives out is part of. */
    private enum Scope {
        NONE,
        TRANSACTION,
        /** One that the application has opened on it, where Spring has none. */
        PLAIN_TRANSACTION,
        /** Spring's transaction is over, and its callbacks are running. Or else the application has committed in its midst. */
        AFTER_COMMIT
    }

    private static Scope scope(@Nullable ConnectionHolder bound, @Nullable TransactionTracker tracker)
            throws SQLException {
        boolean actual = TransactionSynchronizationManager.isActualTransactionActive();
        boolean synchronizing = TransactionSynchronizationManager.isSynchronizationActive();
        if (bound == null) {
            return actual ? Scope.TRANSACTION : Scope.NONE;
        }
        if (tracker == null) {
            return Scope.TRANSACTION;
        }
        if (synchronizing && !actual) {
            return tracker.isOpen() ? Scope.PLAIN_TRANSACTION : Scope.NONE;
        }
        // Spring calls its transaction active, and keeps the connection bound, until the last callback has returned.
        return !tracker.hasEndedUnder(bound) ? Scope.TRANSACTION : synchronizing ? Scope.AFTER_COMMIT : Scope.NONE;
    }

    private static void commitLater(TransactionTracker tracker, Scope scope) {
        // Also within a transaction, which may be another DataSource's, or have ended before it took its connection.
        tracker.commitUnlessEnded();
        if (scope == Scope.AFTER_COMMIT) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public int getOrder() {
                    return HIGHEST_PRECEDENCE;
                }

                // A method that joins the ended transaction has callbacks of its own, and only this one tells its
                // outcome.
                @Override
                public void afterCommit() {
                    tracker.settle(true);
                }

                @Override
                public void afterCompletion(int status) {
                    tracker.settle(status == STATUS_COMMITTED);
                }
            });
        }
    }

    /** A transaction manager goes past a {@code TransactionAwareDataSourceProxy}. */
    private @Nullable ConnectionHolder bound() {
        for (DataSource link : DataSources.chain(dataSource)) {
            if (TransactionSynchronizationManager.getResource(link) instanceof ConnectionHolder holder) {
                return holder;
            }
        }
        return null;
    }

    private @Nullable TransactionTracker plain(boolean writes, @Nullable TransactionTracker except) {
        Predicate<TransactionTracker> eligible = tracker -> tracker.isFrom(wrapper) && !tracker.equals(except);
        return writes ? PlainTransactions.toWriteIn(eligible) : PlainTransactions.toReadIn(eligible);
    }

    private <T> T runIn(TransactionTracker plain, SqlFunction<Connection, T> work) {
        try {
            return work.apply(plain.connection());
        } catch (SQLException failure) {
            DataAccessException translated = jdbc.getExceptionTranslator().translate("Messaging", null, failure);
            throw translated != null ? translated : new UncategorizedSQLException("Messaging", null, failure);
        }
    }
}

package dev.observer.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A database's part in the calls on one borrowed connection. Each method gets the driver's call, and must give the
 * application that call's own result or exception.
 */
@FunctionalInterface
public interface Session {

    /** The JDBC methods that steer a transaction. */
    enum Control {
        BEGIN,
        COMMIT,
        ROLLBACK,
        SAVEPOINT,
        ROLLBACK_TO_SAVEPOINT
    }

    Plan plan(String sql) throws SQLException;

    /** The call prepares a text on {@code pooled}, the connection that lies beneath the wrapper. */
    default PreparedStatement prepare(Plan plan, Connection pooled, SqlFunction<String, PreparedStatement> call)
            throws SQLException {
        return call.apply(plan.sql());
    }

    /** Any single execution but {@link #executeUpdate}. */
    default <T> T execute(Plan plan, Statement statement, SqlCall<T> call) throws SQLException {
        return call.call();
    }

    /** {@code Statement.executeUpdate(String)}, which some drivers run and count in a way of its own. */
    default long executeUpdate(Plan plan, Statement statement, SqlFunction<String, Long> call) throws SQLException {
        return execute(plan, statement, () -> call.apply(plan.sql()));
    }

    /** The statement already holds the application's texts as its batch. */
    default long[] executeBatch(List<Plan> plans, Statement statement, SqlCall<long[]> call) throws SQLException {
        return call.call();
    }

    default long[] executePreparedBatch(Plan plan, PreparedStatement statement, SqlCall<long[]> call)
            throws SQLException {
        return execute(plan, statement, call);
    }

    /** A write whose statement the wrapper does not see, as when a result set inserts, updates or deletes a row. */
    default <T> T changeRow(SqlCall<T> call) throws SQLException {
        return call.call();
    }

    /** A call of {@code DatabaseMetaData} that gives rows, by a query of the driver's own. */
    default <T> T readMetaData(SqlCall<T> call) throws SQLException {
        return call.call();
    }

    /** The application has unwrapped the connection to this type, such as the driver's own, and may go on to write past the wrapper. */
    default void unwrapped(Class<?> type) throws SQLException {}

    default @Nullable SQLWarning warnings(Statement statement) throws SQLException {
        return statement.getWarnings();
    }

    /** The statement's results were read to their end, or closed. */
    default void resultsEnded(Statement statement) throws SQLException {}

    default <T> T control(Control control, SqlCall<T> call) throws SQLException {
        return call.call();
    }

    /** The connection is about to be closed, or to go back to its pool. */
    default void release() throws SQLException {}
}

package dev.observer.internal.postgres.driver;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.postgresql.PGStatement;

/** Runs our SQL on one connection that is in autocommit mode. {@code @schema@} in it stands for our schema. */
public final class Queries {

    /** Whatever the connection's defaults are. The settings end with the transaction, as a pooler needs. */
    private static final String WRITING =
            "BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE; SET LOCAL synchronous_commit = on; SET LOCAL statement_timeout = 0; ";

    private final Connection connection;
    private final String schema;

    private Queries(Connection connection, String prefix) {
        this.connection = connection;
        this.schema = SqlText.quote(prefix);
    }

    /** The connection must have no transaction with work in it. */
    public static <T> T on(Connection connection, String prefix, SqlFunction<Queries, T> work) throws SQLException {
        boolean manual = !connection.getAutoCommit();
        if (manual) {
            connection.setAutoCommit(true);
        }
        try {
            return work.apply(new Queries(connection, prefix));
        } finally {
            if (manual && !connection.isClosed()) {
                connection.setAutoCommit(false);
            }
        }
    }

    public Connection connection() {
        return connection;
    }

    /** For work of several round trips. The server ends the transaction if the line breaks in between. */
    public <T> T inTransaction(SqlFunction<Connection, T> work) throws SQLException {
        return DataSources.inTransaction(connection, () -> {
            query(
                    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE; SET LOCAL lock_timeout = 2000; SET LOCAL idle_in_transaction_session_timeout = 4000",
                    row -> true);
            return work.apply(connection);
        });
    }

    /** The rows of all the statements' results. */
    public <T> List<T> query(String sql, SqlFunction<ResultSet, T> row, Object... arguments) throws SQLException {
        List<T> rows = new ArrayList<>();
        each(
                sql,
                results -> {
                    while (results.next()) {
                        rows.add(row.apply(results));
                    }
                    return true;
                },
                arguments);
        return rows;
    }

    public <T> T one(String sql, SqlFunction<ResultSet, T> row, Object... arguments) throws SQLException {
        return first(query(sql, row, arguments));
    }

    /** Runs statements in a transaction of their own, in one round trip. So no broken line can leave a lock held. */
    public <T> List<T> write(String sql, SqlFunction<ResultSet, T> row, Object... arguments) throws SQLException {
        return query(writing(sql), row, arguments);
    }

    public static String writing(String sql) {
        return WRITING + sql + "; COMMIT";
    }

    public void write(String sql, Object... arguments) throws SQLException {
        write(sql, row -> true, arguments);
    }

    public static <T> T first(List<T> rows) throws SQLException {
        if (rows.isEmpty()) {
            throw new SQLException(
                    "A table of Observer's schema has lost its rows. Drop the schema, and it will be installed anew.");
        }
        return rows.get(0);
    }

    /** Hands over each statement's results in turn. */
    void each(String sql, SqlFunction<ResultSet, Boolean> results, Object... arguments) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql.replace("@schema@", schema))) {
            // A named statement would not survive a pooler, and the plans that matter are kept by our functions.
            statement.unwrap(PGStatement.class).setPrepareThreshold(0);
            for (int i = 0; i < arguments.length; i++) {
                statement.setObject(i + 1, arguments[i]);
            }
            for (boolean rows = statement.execute();
                    rows || statement.getUpdateCount() >= 0;
                    rows = statement.getMoreResults()) {
                if (rows) {
                    results.apply(statement.getResultSet());
                }
            }
        } catch (SQLException failure) {
            rollBack(failure);
            throw failure;
        }
    }

    private void rollBack(SQLException failure) {
        try (Statement statement = connection.createStatement()) {
            statement.execute("ROLLBACK");
        } catch (SQLException broken) {
            failure.addSuppressed(broken);
        }
    }

    public static boolean isState(SQLException failure, String... starts) {
        return failure.getSQLState() != null && Arrays.stream(starts).anyMatch(failure.getSQLState()::startsWith);
    }
}

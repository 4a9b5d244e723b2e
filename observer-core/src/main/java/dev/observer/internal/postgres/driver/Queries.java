package dev.observer.internal.postgres.driver;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.postgresql.jdbc.AutoSave;
import org.postgresql.jdbc.PgConnection;

/**
 * Runs our SQL on one connection that is in autocommit mode. {@code @schema@} in it stands for our schema. Each call is
 * in a transaction whose settings are ours, whatever the role's, the database's and the driver's are.
 */
public final class Queries {

    /** The settings end with the transaction, as a pooler needs. */
    private static final String NO_TIMEOUTS = "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0; "
            + "SET LOCAL idle_in_transaction_session_timeout = 0; ";

    private static final int FIRST_WITH_TRANSACTION_TIMEOUT = 17;

    private final Connection connection;
    private final String schema;

    /** Whether {@link #adoptSession} has made the settings last, and named statements will too. */
    private final boolean ownSession;

    private final String noTimeouts;

    private Queries(Connection connection, String prefix, int version, boolean ownSession) {
        this.connection = connection;
        this.schema = SqlText.quote(prefix);
        this.ownSession = ownSession;
        this.noTimeouts = ownSession
                ? ""
                : (version >= FIRST_WITH_TRANSACTION_TIMEOUT ? "SET LOCAL transaction_timeout = 0; " : "")
                        + NO_TIMEOUTS;
    }

    /** The connection must have no transaction with work in it. */
    public static <T> T on(Connection connection, String prefix, SqlFunction<Queries, T> work) throws SQLException {
        return on(connection, prefix, false, work);
    }

    static <T> T on(Connection connection, String prefix, boolean ownSession, SqlFunction<Queries, T> work)
            throws SQLException {
        PgConnection driver = connection.unwrap(PgConnection.class);
        boolean manual = !connection.getAutoCommit();
        AutoSave autosave = driver.getAutosave();
        int threshold = driver.getPrepareThreshold();
        boolean describesFirst = driver.getForceBinary();
        if (manual) {
            connection.setAutoCommit(true);
        }
        return Cleanup.always(
                () -> {
                    driver.setAutosave(AutoSave.NEVER);
                    // A named statement would not survive a pooler, and the plans that matter are kept by our
                    // functions.
                    driver.setPrepareThreshold(0);
                    // With prepareThreshold=-1 the driver has a whole script parsed before its first statement runs.
                    driver.setForceBinary(false);
                    return work.apply(new Queries(connection, prefix, driver.getServerMajorVersion(), ownSession));
                },
                () -> {
                    driver.setAutosave(autosave);
                    driver.setPrepareThreshold(threshold);
                    driver.setForceBinary(describesFirst);
                    if (manual && !connection.isClosed()) {
                        connection.setAutoCommit(false);
                    }
                });
    }

    /** For more statements in a transaction that {@link #inTransaction} has begun. */
    public static Queries joining(Connection transaction, String prefix) throws SQLException {
        return new Queries(
                transaction, prefix, transaction.unwrap(PgConnection.class).getServerMajorVersion(), false);
    }

    /** Makes the settings once and for all, on a session that nobody else will use. */
    void adoptSession() throws SQLException {
        run(
                noTimeouts.replace("SET LOCAL", "SET") + "SET idle_session_timeout = 0; SET synchronous_commit = on",
                row -> true);
    }

    /**
     * Has the server keep the work's statements, if the session is our own. It is for frequent calls of our functions: a plan
     * for a table might be made while that is empty.
     */
    public <T> T prepared(SqlCall<T> work) throws SQLException {
        PgConnection driver = connection.unwrap(PgConnection.class);
        driver.setPrepareThreshold(ownSession ? 1 : 0);
        return Cleanup.always(work, () -> driver.setPrepareThreshold(0));
    }

    public Connection connection() {
        return connection;
    }

    /** For work of several round trips. The server ends the transaction if the line breaks in between. */
    public <T> T inTransaction(SqlFunction<Connection, T> work) throws SQLException {
        return inTransaction(Duration.ofSeconds(2), work);
    }

    /** The same, with a limit to each wait for a lock. */
    public <T> T inTransaction(Duration lockTimeout, SqlFunction<Connection, T> work) throws SQLException {
        return within(
                beginWriting() + "SET LOCAL idle_in_transaction_session_timeout = 4000; SET LOCAL lock_timeout = "
                        + lockTimeout.toMillis(),
                work);
    }

    /** For reading that may take long, all as of its first query. */
    public <T> T inSnapshot(SqlFunction<Connection, T> work) throws SQLException {
        return within("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; " + noTimeouts, work);
    }

    private <T> T within(String begin, SqlFunction<Connection, T> work) throws SQLException {
        run(begin, row -> true);
        return DataSources.inTransaction(connection, () -> work.apply(connection));
    }

    /** The rows of all the statements' results. */
    public <T> List<T> query(String sql, SqlFunction<ResultSet, T> row, Object... arguments) throws SQLException {
        return run(connection.getAutoCommit() ? reading(sql) : sql, row, arguments);
    }

    private <T> List<T> run(String sql, SqlFunction<ResultSet, T> row, Object... arguments) throws SQLException {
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
        return run(beginWriting() + sql + "; COMMIT", row, arguments);
    }

    /** Commits a write and then reads, in one round trip. */
    public <T> List<T> writeThenQuery(String write, String query, SqlFunction<ResultSet, T> row, Object... arguments)
            throws SQLException {
        return run(beginWriting() + write + "; COMMIT; " + reading(query), row, arguments);
    }

    private String beginWriting() {
        return "BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE; " + noTimeouts
                + (ownSession ? "" : "SET LOCAL synchronous_commit = on; ");
    }

    // A serializable reader of the log would leave predicate locks, and make the server abort its writers.
    private String reading(String sql) {
        return "BEGIN ISOLATION LEVEL READ COMMITTED; " + noTimeouts + sql + "; COMMIT";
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
    private void each(String sql, SqlFunction<ResultSet, Boolean> results, Object... arguments) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql.replace("@schema@", schema))) {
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
            Cleanup.after(failure, this::rollBack);
            throw failure;
        }
    }

    private void rollBack() throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("ROLLBACK");
        }
    }

    public static boolean isState(SQLException failure, String... starts) {
        return failure.getSQLState() != null && Arrays.stream(starts).anyMatch(failure.getSQLState()::startsWith);
    }
}

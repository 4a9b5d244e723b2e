package dev.observer.internal.replica.connection;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/** A replica's connection to its target. */
public final class Target implements AutoCloseable {
    private static final int MOST_PREPARED = 500;
    private static final int MOST_ROWS_AT_ONCE = 50;
    private static final int MOST_PARAMETERS = 30_000;
    private static final String NO_PRIVILEGE = "42501";
    /** A half-open socket raises no error, so no answer is waited for for ever. */
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final Connection connection;
    private final ReplicaDialect dialect;
    private final String defaultSchema;
    private final ReplicaSpec spec;
    private final BooleanSupplier replaced;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();
    private @Nullable SQLException lastRefusal;
    private boolean inTransaction;
    private long temporaryTables;

    private Target(ReplicaSpec spec, Connection connection, ReplicaDialect dialect) throws SQLException {
        this.spec = spec;
        this.connection = connection;
        this.dialect = dialect;
        this.replaced = dialect.watchForReplacement(connection);
        timeout(TIMEOUT);
        dialect.configure(connection);
        this.defaultSchema = dialect.defaultSchema(connection);
    }

    public static Target connect(ReplicaSpec spec, SqlFunction<Connection, ReplicaDialect> dialects)
            throws SQLException {
        Connection connection;
        try {
            connection = DriverManager.getConnection(spec.url(), spec.username(), spec.password());
        } catch (SQLException failure) {
            // Some messages quote the URL, which may hold a password.
            throw new SQLException(
                    "the target cannot be reached: "
                            + String.valueOf(failure.getMessage()).replace(spec.url(), spec.property("url")),
                    "08001");
        }
        try {
            return new Target(spec, connection, dialects.apply(connection));
        } catch (SQLException | RuntimeException failure) {
            JdbcUtils.closeConnection(connection);
            throw failure;
        }
    }

    public Connection connection() {
        return connection;
    }

    public ReplicaDialect dialect() {
        return dialect;
    }

    public String defaultSchema() {
        return defaultSchema;
    }

    /** Whether a new connection would open another file, so that what this one writes is lost. */
    public boolean isReplaced() {
        return replaced.getAsBoolean();
    }

    public static String quote(TableName table) {
        return SqlText.quote(table.schema(), table.table());
    }

    /** None is used twice, since PostgreSQL's driver remembers the parameters' types for the text of a closed statement. */
    public String newTemporaryName() {
        return "observer_stage_" + temporaryTables++;
    }

    public void timeout(Duration time) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, (int) time.toMillis());
    }

    public void begin(List<TableName> tables) throws SQLException {
        execute(dialect.begin(tables));
        inTransaction = true;
        if (spec.skipTriggers()) {
            skipTriggers();
        }
    }

    private void skipTriggers() throws SQLException {
        try {
            execute(dialect.skipTriggers().stream().toList());
        } catch (SQLException failure) {
            if (!NO_PRIVILEGE.equals(failure.getSQLState())) {
                throw failure;
            }
            throw RestartOrPause.pause(spec.property("target-triggers")
                    + " is skip, but the target's role may not set session_replication_role."
                    + " Run GRANT SET ON PARAMETER session_replication_role for it, or remove the property.");
        }
    }

    public void commit() throws SQLException {
        end("COMMIT");
    }

    /** Undoes the open transaction, if there is one. */
    public void rollBack() throws SQLException {
        // Some may have failed, or name temporary tables that go with it.
        forgetStatements();
        if (inTransaction) {
            end("ROLLBACK");
        }
    }

    private void end(String statement) throws SQLException {
        execute(List.of(statement));
        inTransaction = false;
        timeout(TIMEOUT);
    }

    public void execute(List<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Runs the work under a savepoint. False if the target refused a row, and all of the work is undone. */
    public boolean attempt(SqlCall<?> work) throws SQLException {
        execute(List.of("SAVEPOINT attempt"));
        try {
            work.call();
        } catch (SQLException failure) {
            if (!dialect.isRefusal(failure)) {
                throw failure;
            }
            lastRefusal = failure;
            // SQLite's driver cannot run a statement again after it has failed.
            forgetStatements();
            Cleanup.toRecoverFrom(failure, () -> execute(List.of("ROLLBACK TO attempt", "RELEASE attempt")));
            return false;
        }
        execute(List.of("RELEASE attempt"));
        return true;
    }

    public SQLException lastRefusal() {
        return requireNonNull(lastRefusal);
    }

    /** Runs a write once for each list of converted values, and returns how many rows each found. */
    public int[] batch(String sql, List<List<@Nullable Object>> rows) throws SQLException {
        return batch(sql, rows, 1);
    }

    /** Each run of the statement takes a group of so many rows. */
    private int[] batch(String sql, List<List<@Nullable Object>> rows, int group) throws SQLException {
        if (rows.isEmpty()) {
            return new int[0];
        }
        PreparedStatement statement = prepare(sql);
        for (int i = 0; i < rows.size(); i++) {
            List<@Nullable Object> row = rows.get(i);
            bind(statement, i % group * row.size(), row);
            if ((i + 1) % group == 0) {
                statement.addBatch();
            }
        }
        return statement.executeBatch();
    }

    /** Runs an INSERT, given up to the word VALUES, for many rows at a time. Returns how many went in. */
    public int insert(String head, List<List<@Nullable Object>> rows) throws SQLException {
        if (rows.isEmpty()) {
            return 0;
        }
        int width = rows.get(0).size();
        String row = "(?" + ", ?".repeat(width - 1) + ")";
        int group = rowsAtOnce(width);
        int grouped = rows.size() - rows.size() % group;
        return insert(head + " VALUES " + row + (", " + row).repeat(group - 1), rows.subList(0, grouped), group)
                + insert(head + " VALUES " + row, rows.subList(grouped, rows.size()), 1);
    }

    private int insert(String sql, List<List<@Nullable Object>> rows, int group) throws SQLException {
        return IntStream.of(batch(sql, rows, group)).sum();
    }

    /** How many rows of so many values one statement takes. */
    public static int rowsAtOnce(int width) {
        return Math.min(MOST_ROWS_AT_ONCE, MOST_PARAMETERS / width);
    }

    /** Returns how many rows it found. */
    public long write(String sql, List<@Nullable Object> values) throws SQLException {
        return bind(prepare(sql), 0, values).executeLargeUpdate();
    }

    public boolean exists(String query, List<@Nullable Object> values) throws SQLException {
        return !query(query + " LIMIT 1", values, found -> true).isEmpty();
    }

    public <T> List<T> query(String sql, List<@Nullable Object> values, SqlFunction<ResultSet, T> row)
            throws SQLException {
        try (ResultSet results = bind(prepare(sql), 0, values).executeQuery()) {
            List<T> rows = new ArrayList<>();
            while (results.next()) {
                rows.add(row.apply(results));
            }
            return rows;
        }
    }

    private PreparedStatement bind(PreparedStatement statement, int skipped, List<@Nullable Object> values)
            throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            dialect.bind(statement, skipped + i + 1, values.get(i));
        }
        return statement;
    }

    private PreparedStatement prepare(String sql) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            if (prepared.size() >= MOST_PREPARED) {
                forgetStatements();
            }
            statement = connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        return statement;
    }

    /** Needed after DDL, since a prepared statement keeps its parameters' types. */
    public void forgetStatements() {
        prepared.values().forEach(JdbcUtils::closeStatement);
        prepared.clear();
    }

    @Override
    public void close() {
        try {
            if (isReplaced()) {
                rollBack();
                dialect.abandon(connection);
            }
        } catch (SQLException failure) {
            LogFactory.getLog(Target.class)
                    .warn("Replica \"" + spec.name() + "\" could not empty the WAL of its target's former file: "
                            + DataSources.describe(failure));
        } finally {
            JdbcUtils.closeConnection(connection);
        }
    }
}

package dev.observer.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.ReplicaDialect;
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
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/** A replica's connection to its target. */
final class Target implements AutoCloseable {
    private static final int MOST_PREPARED = 500;
    /** A half-open socket raises no error, so no answer is waited for for ever. */
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final Connection connection;
    private final ReplicaDialect dialect;
    private final String defaultSchema;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();
    private @Nullable SQLException lastRefusal;

    private Target(Connection connection, ReplicaDialect dialect) throws SQLException {
        this.connection = connection;
        this.dialect = dialect;
        timeout(TIMEOUT);
        dialect.configure(connection);
        this.defaultSchema = dialect.defaultSchema(connection);
    }

    static Target connect(ReplicaSpec spec, SqlFunction<Connection, ReplicaDialect> dialects) throws SQLException {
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
            return new Target(connection, dialects.apply(connection));
        } catch (SQLException | RuntimeException failure) {
            JdbcUtils.closeConnection(connection);
            throw failure;
        }
    }

    Connection connection() {
        return connection;
    }

    ReplicaDialect dialect() {
        return dialect;
    }

    String defaultSchema() {
        return defaultSchema;
    }

    static String quote(TableName table) {
        return SqlText.quote(table.schema(), table.table());
    }

    void timeout(Duration time) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, (int) time.toMillis());
    }

    void begin(List<TableName> tables) throws SQLException {
        execute(dialect.begin(tables));
    }

    void end(boolean commit) throws SQLException {
        execute(List.of(commit ? "COMMIT" : "ROLLBACK"));
        timeout(TIMEOUT);
    }

    void execute(List<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Runs the work under a savepoint. False if the target refused a row, and all of the work is undone. */
    boolean attempt(SqlCall<?> work) throws SQLException {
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
            execute(List.of("ROLLBACK TO attempt", "RELEASE attempt"));
            return false;
        }
        execute(List.of("RELEASE attempt"));
        return true;
    }

    SQLException lastRefusal() {
        return requireNonNull(lastRefusal);
    }

    /** Runs a write once for each list of converted values, and returns how many rows each found. */
    int[] batch(String sql, List<List<@Nullable Object>> rows) throws SQLException {
        if (rows.isEmpty()) {
            return new int[0];
        }
        PreparedStatement statement = prepare(sql);
        for (List<@Nullable Object> row : rows) {
            bind(statement, row);
            statement.addBatch();
        }
        return statement.executeBatch();
    }

    boolean write(String sql, List<@Nullable Object> values) throws SQLException {
        return bind(prepare(sql), values).executeUpdate() > 0;
    }

    <T> List<T> query(String sql, List<@Nullable Object> values, SqlFunction<ResultSet, T> row) throws SQLException {
        try (ResultSet results = bind(prepare(sql), values).executeQuery()) {
            List<T> rows = new ArrayList<>();
            while (results.next()) {
                rows.add(row.apply(results));
            }
            return rows;
        }
    }

    private PreparedStatement bind(PreparedStatement statement, List<@Nullable Object> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            dialect.bind(statement, i + 1, values.get(i));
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
    void forgetStatements() {
        prepared.values().forEach(JdbcUtils::closeStatement);
        prepared.clear();
    }

    @Override
    public void close() {
        JdbcUtils.closeConnection(connection);
    }
}

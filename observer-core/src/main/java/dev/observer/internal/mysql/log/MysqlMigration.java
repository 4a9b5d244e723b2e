package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.state.Migration;
import dev.observer.internal.state.Migrator;
import dev.observer.internal.state.OwnSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Makes or upgrades Observer's database. DDL commits at once, so a lock of the server's keeps other instances out. */
public final class MysqlMigration implements Migration {

    private static final int LOCK_SECONDS = 2;
    private static final int LOCK_WAIT_TIMEOUT = 1205;
    private static final int DEADLOCK = 1213;

    /** An unknown column, a column or an index that exists, and one that cannot be dropped. */
    private static final Set<Integer> DONE_ALREADY = Set.of(1054, 1060, 1061, 1091);

    private final OwnTables tables;
    private final Connection connection;

    public MysqlMigration(OwnTables tables, Connection connection) {
        this.tables = tables;
        this.connection = connection;
    }

    @Override
    public String subject() {
        return "Database " + tables.schema();
    }

    @Override
    public OwnSchema schema() {
        return tables;
    }

    @Override
    public Connection connection() {
        return connection;
    }

    @Override
    public Stored stored() throws SQLException {
        List<String> present = tables.sql(
                        "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_name IN ('meta', 'migration')",
                        tables.schema())
                .query(connection, row -> row.getString(1));
        if (!present.contains("meta")) {
            return new Stored(0, false);
        }
        int format = highestFormatIn("meta");
        return new Stored(
                format,
                format != 1 && present.contains("migration") && highestFormatIn("migration") >= Migrator.FORMAT);
    }

    private int highestFormatIn(String table) throws SQLException {
        return tables.sql("SELECT coalesce(max(format), 0) FROM @." + table)
                .query(connection, row -> row.getInt(1))
                .get(0);
    }

    @Override
    public <T> T exclusively(SqlFunction<Stored, T> work) throws SQLException {
        if (!tables.sql("SELECT get_lock(?, ?)", tables.migrationLock(), LOCK_SECONDS)
                .query(connection, row -> row.getInt(1) == 1)
                .get(0)) {
            throw new SQLException("Another instance is migrating " + tables.schema(), "HY000", LOCK_WAIT_TIMEOUT);
        }
        return Cleanup.always(
                () -> work.apply(stored()),
                () -> tables.sql("SELECT release_lock(?)", tables.migrationLock())
                        .query(connection, row -> true));
    }

    @Override
    public void runScripts() throws SQLException {
        for (SqlStatement statement : new Splitter(MysqlSyntax.SYNTAX).split(script())) {
            try {
                MysqlConnector.execute(connection, statement.text());
            } catch (SQLException failure) {
                if (statement.kind() != SqlStatement.Kind.DDL || !DONE_ALREADY.contains(failure.getErrorCode())) {
                    throw failure;
                }
            }
        }
    }

    /** All the statements that are due. */
    String script() throws SQLException {
        boolean isNew = stored().format() == 0;
        // In the older binary collations, keys that differ by spaces at the end are equal.
        String options = "ENGINE = InnoDB ROW_FORMAT = DYNAMIC COLLATE = "
                + (Server.of(connection).isMariadb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
        String scripts = String.join("\n", Migrator.scripts(MysqlMigration.class, isNew ? 1 : 2))
                .replace("@prefix@", tables.naming().system().prefix())
                .replace("@options@", options);
        return (isNew ? "CREATE DATABASE IF NOT EXISTS " + MysqlSyntax.quote(tables.schema()) + ";\n" : "")
                + tables.sql(scripts + "\nINSERT IGNORE INTO @.migration VALUES (" + Migrator.FORMAT + ");\n")
                        .text();
    }

    @Override
    public <T> T atomically(SqlCall<T> work) throws SQLException {
        return DataSources.inTransaction(connection, work);
    }

    /** A new database has no row yet. It gets one when the relay's start is known. */
    @Override
    public void writeFormat() throws SQLException {
        tables.sql("UPDATE @.meta SET format = ?", Migrator.FORMAT).update(connection);
    }

    @Override
    public boolean mayPass(SQLException failure) {
        return failure.getErrorCode() == LOCK_WAIT_TIMEOUT || failure.getErrorCode() == DEADLOCK;
    }
}

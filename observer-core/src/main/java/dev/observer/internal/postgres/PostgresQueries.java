package dev.observer.internal.postgres;

import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.postgres.driver.PostgresSyntax;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;

/** Live queries on PostgreSQL. The locks that a query has taken tell its tables, even those that a function read. */
final class PostgresQueries implements QueryDialect {
    @Override
    public Set<Syntax> syntax() {
        return PostgresSyntax.SYNTAX;
    }

    @Override
    public String scope(Connection connection) throws SQLException {
        return Fragment.of("SHOW search_path")
                .query(connection, row -> row.getString(1))
                .get(0);
    }

    @Override
    public <T> T read(Connection connection, String scope, SqlCall<T> work) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(false);
        return Cleanup.always(
                () -> {
                    // A serializable query would leave predicate locks, and could make the server abort the
                    // application's
                    // writers.
                    try (Statement statement = connection.createStatement()) {
                        statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
                    }
                    // By SQL, not by setReadOnly: a router would then choose a replica, which may not have the commit
                    // yet.
                    Fragment.of(
                                    "SELECT set_config('transaction_read_only', 'on', true), set_config('search_path', ",
                                    Fragment.value(scope),
                                    ", true)")
                            .query(connection, row -> true);
                    return work.call();
                },
                () -> {
                    if (!connection.isClosed()) {
                        connection.rollback();
                        connection.setAutoCommit(autoCommit);
                    }
                });
    }

    @Override
    public Set<TableName> tablesRead(Connection connection, String sql) throws SQLException {
        return Set.copyOf(Fragment.of("""
                SELECT n.nspname, root.relname, c.relkind FROM pg_catalog.pg_locks l
                JOIN pg_catalog.pg_class c ON c.oid = l.relation
                JOIN pg_catalog.pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
                JOIN pg_catalog.pg_namespace n ON n.oid = root.relnamespace
                WHERE l.pid = pg_backend_pid() AND c.relkind IN ('r', 'p', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')""").query(connection, row -> {
            TableName table = new TableName(row.getString(1), row.getString(2));
            if (row.getString(3).matches("[mf]") || table.schema().startsWith("pg_temp")) {
                throw QueryDialect.unobservable(
                        table.toString(), "a materialized view, a foreign table or a temporary one");
            }
            return table;
        }));
    }
}

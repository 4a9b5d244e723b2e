package dev.observer.internal.sqlite;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sql.Syntax;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;

/** Live queries on SQLite. The b-trees that a query's program opens tell its tables. */
final class SqliteQueries implements QueryDialect {
    @Override
    public Set<Syntax> syntax() {
        return SqliteSyntax.SYNTAX;
    }

    @Override
    public Map<String, @Nullable Object> scope(Connection connection, String sql) {
        return Map.of();
    }

    @Override
    public String definitionsVersion(Connection connection) throws SQLException {
        RawConnection sql = new RawConnection(connection.unwrap(SQLiteConnection.class));
        return Long.toString(sql.query("PRAGMA schema_version").get(0).number(0));
    }

    @Override
    public <T> T read(Connection connection, Map<String, @Nullable Object> scope, SqlCall<T> work) throws SQLException {
        return Cleanup.always(() -> work.call(), () -> {
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
        });
    }

    @Override
    public Reads reads(Connection connection, String query) throws SQLException {
        RawConnection sql = new RawConnection(connection.unwrap(SQLiteConnection.class));
        List<RawConnection.Values> program = sql.query("EXPLAIN " + query);
        Set<TableName> tables = new HashSet<>();
        for (RawConnection.Values database : sql.query("PRAGMA database_list")) {
            String schema = database.text(1);
            Set<Long> roots = program.stream()
                    .filter(step -> step.text(1).matches("OpenRead|ReopenIdx") && step.number(4) == database.number(0))
                    .map(step -> step.number(3))
                    .collect(toSet());
            List<RawConnection.Values> objects =
                    sql.query("SELECT type, tbl_name, rootpage, sql FROM " + SqlText.quote(schema, "sqlite_master"));
            objects.stream()
                    .filter(object -> roots.contains(object.number(2)))
                    .forEach(object -> tables.add(new TableName(schema, object.text(1))));
            if (schema.equals("temp") && !roots.isEmpty()) {
                throw QueryDialect.unobservable("a table of schema temp", "private to one connection");
            }
            if (program.stream().anyMatch(step -> step.text(1).equals("VOpen"))) {
                refuseVirtualTables(query, objects, new HashSet<>());
            }
        }
        // The program names the functions that it calls, and has its constants.
        return new Reads(
                tables,
                program.stream()
                        .filter(step -> step.text(1).matches("Function|String8"))
                        .map(step -> step.text(5))
                        .collect(joining(" ")));
    }

    // The program does not name them, and a function such as json_each is one too.
    private static void refuseVirtualTables(String text, List<RawConnection.Values> objects, Set<String> visited) {
        SqlStatement statement = new SqlStatement(text, SqliteSyntax.SYNTAX);
        for (RawConnection.Values object : objects) {
            String name = SqlText.fold(object.text(1));
            if (object.number(2) == 0 && (statement.mentions(name) || statement.calls(name))) {
                if (object.text(0).equals("table")) {
                    throw QueryDialect.unobservable(object.text(1), "a virtual table");
                }
                if (object.text(0).equals("view") && visited.add(name)) {
                    refuseVirtualTables(object.text(3), objects, visited);
                }
            }
        }
    }
}

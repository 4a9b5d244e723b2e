package dev.observer.internal.mysql;

import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.catalog.Tokens;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Live queries on MySQL. The server does not say what a query has read, so every table counts that it names, itself or in the
 * views and functions that it names.
 */
final class MysqlQueries implements QueryDialect {

    /** A definition is empty or null where the login may not see it. */
    private static final String OBJECTS = """
            SELECT table_name, 'table', '' FROM information_schema.tables WHERE table_schema = ? AND table_type <> 'VIEW'
            UNION ALL SELECT table_name, 'view', view_definition FROM information_schema.views WHERE table_schema = ?
            UNION ALL SELECT routine_name, 'function', routine_definition FROM information_schema.routines WHERE routine_schema = ?""";

    private static final String VERSION = """
            SELECT concat_ws(' ', count(*), sum(crc32(concat_ws(' ', table_schema, table_name, view_definition))))
            FROM information_schema.views WHERE table_schema NOT IN ('sys', 'mysql')
            UNION ALL SELECT concat_ws(' ', count(*), sum(crc32(concat_ws(' ', routine_schema, routine_name, routine_definition))))
            FROM information_schema.routines WHERE routine_schema NOT IN ('sys', 'mysql')""";

    private static final String DATABASE = "database()";
    private static final Pattern USER_VARIABLE = Pattern.compile("(?<![@\\w])@\\w[\\w.$]{0,63}");

    private record Named(TableName name, String kind, String definition) {}

    @Override
    public Set<Syntax> syntax() {
        return MysqlSyntax.SYNTAX;
    }

    @Override
    public Map<String, @Nullable Object> scope(Connection connection, String sql) throws SQLException {
        Set<String> names = new LinkedHashSet<>(List.of(DATABASE, "@@session.time_zone", "@@session.sql_mode"));
        USER_VARIABLE.matcher(sql).results().forEach(variable -> names.add(variable.group()));
        return values(connection, names);
    }

    private static Map<String, @Nullable Object> values(Connection connection, Set<String> names) throws SQLException {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        if (!names.isEmpty()) {
            Fragment.of("SELECT ", String.join(", ", names)).query(connection, row -> {
                for (String name : names) {
                    values.put(name, row.getObject(values.size() + 1));
                }
                return true;
            });
        }
        return values;
    }

    @Override
    public String definitionsVersion(Connection connection) throws SQLException {
        return Fragment.of(VERSION).query(connection, row -> row.getString(1)).toString();
    }

    /** Empty if it has none. */
    static String currentDatabase(Connection connection) throws SQLException {
        return Fragment.of("SELECT coalesce(database(), '')")
                .query(connection, row -> row.getString(1))
                .get(0);
    }

    @Override
    public <T> T read(Connection connection, Map<String, @Nullable Object> scope, SqlCall<T> work) throws SQLException {
        Map<String, @Nullable Object> original = values(connection, scope.keySet());
        return Cleanup.always(
                () -> {
                    use(connection, original, scope);
                    // By SQL, not by setReadOnly: a router would then choose a replica, which may not have the commit
                    // yet. A
                    // serializable query would lock what it reads.
                    MysqlConnector.execute(connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
                    MysqlConnector.execute(connection, "START TRANSACTION READ ONLY");
                    return work.call();
                },
                () -> {
                    if (!connection.isClosed()) {
                        MysqlConnector.execute(connection, "ROLLBACK");
                        use(connection, scope, original);
                    }
                });
    }

    private static void use(
            Connection connection, Map<String, @Nullable Object> present, Map<String, @Nullable Object> wanted)
            throws SQLException {
        for (Map.Entry<String, @Nullable Object> setting : wanted.entrySet()) {
            Object value = setting.getValue();
            if (Objects.deepEquals(value, present.get(setting.getKey()))) {
                continue;
            }
            if (!setting.getKey().equals(DATABASE)) {
                Fragment.of("SET ", setting.getKey(), " = ", Fragment.value(value))
                        .update(connection);
            } else if (value != null) {
                MysqlConnector.execute(connection, "USE " + MysqlSyntax.quote(value.toString()));
            }
        }
    }

    @Override
    public Reads reads(Connection connection, String sql) throws SQLException {
        Set<Named> found = new HashSet<>();
        collect(connection, sql, currentDatabase(connection), MysqlCatalog.schemas(connection), found);
        Set<TableName> tables = found.stream()
                .filter(named -> named.kind().equals("table"))
                .map(Named::name)
                .collect(Collectors.toSet());
        return new Reads(tables, found.stream().map(Named::definition).collect(Collectors.joining(" ")));
    }

    private static void collect(Connection connection, String sql, String home, List<String> schemas, Set<Named> found)
            throws SQLException {
        Set<String> words = Tokens.of(sql, MysqlSyntax.SYNTAX).names().stream()
                .map(SqlText::fold)
                .collect(Collectors.toSet());
        for (String schema : schemas) {
            if (!schema.equals(home) && !words.contains(SqlText.fold(schema))) {
                continue;
            }
            for (Named named : new Fragment(OBJECTS, List.of(schema, schema, schema))
                    .query(
                            connection,
                            row -> new Named(
                                    new TableName(schema, row.getString(1)),
                                    row.getString(2),
                                    Objects.toString(row.getString(3), "")))) {
                if (words.contains(SqlText.fold(named.name().table()))
                        && found.add(named)
                        && !named.kind().equals("table")) {
                    if (named.definition().isEmpty()) {
                        throw QueryDialect.unobservable(
                                named.name().toString(),
                                "a " + named.kind() + " whose definition this login may not see");
                    }
                    collect(connection, named.definition(), schema, schemas, found);
                }
            }
        }
    }
}

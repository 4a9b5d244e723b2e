package dev.observer.internal.mysql.catalog;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One database's tables, and the code that a statement can set off there, as far as the login may see them.
 *
 * @param byName by their names in lower case, and a trigger by its table's
 * @param showsTriggers whether the login may see every trigger
 * @param readAt by the server's clock, in seconds
 */
public record StoredPrograms(Map<String, List<Program>> byName, boolean showsTriggers, long readAt) {

    private static final String QUERY = """
            SELECT table_name, table_name, 'TABLE', '' FROM information_schema.tables WHERE table_schema = ? AND table_type <> 'VIEW'
            UNION ALL SELECT table_name, table_name, 'VIEW', view_definition FROM information_schema.views WHERE table_schema = ?
            UNION ALL SELECT routine_name, routine_name, 'ROUTINE', routine_definition FROM information_schema.routines WHERE routine_schema = ?
            UNION ALL SELECT event_object_table, trigger_name, event_manipulation, action_statement
            FROM information_schema.triggers WHERE event_object_schema = ?""";

    private static final Pattern TRIGGER_GRANT =
            Pattern.compile("GRANT [A-Z_, ]*(?:ALL PRIVILEGES|TRIGGER)[A-Z_, ]* ON (?:\\*|[`\"](.+?)[`\"])\\.\\* TO ");

    /**
     * One object.
     *
     * @param kind {@code TABLE}, {@code VIEW}, {@code ROUTINE}, or a trigger's operation
     * @param body empty where the login may not see it
     */
    public record Program(String name, String kind, String body) {}

    public static StoredPrograms read(Connection connection, String schema) throws SQLException {
        Map<String, List<Program>> byName = new Fragment(QUERY, List.of(schema, schema, schema, schema))
                        .query(
                                connection,
                                row -> Map.entry(
                                        SqlText.fold(row.getString(1)),
                                        new Program(
                                                SqlText.fold(row.getString(2)),
                                                row.getString(3),
                                                Objects.toString(row.getString(4), ""))))
                        .stream()
                        .collect(Collectors.groupingBy(
                                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
        // Unlike information_schema, this has the grants of the login's roles.
        boolean showsTriggers =
                Fragment.of("SHOW GRANTS").query(connection, row -> TRIGGER_GRANT.matcher(row.getString(1))).stream()
                        .filter(Matcher::lookingAt)
                        .anyMatch(grant -> grant.group(1) == null || MysqlSyntax.isLike(schema, grant.group(1)));
        return new StoredPrograms(
                byName,
                showsTriggers,
                Fragment.of("SELECT unix_timestamp()")
                        .query(connection, row -> row.getLong(1))
                        .get(0));
    }

    public List<Program> find(String name, String kind) {
        return byName.getOrDefault(SqlText.fold(name), List.of()).stream()
                .filter(program -> program.kind().equals(kind))
                .toList();
    }
}

package dev.observer.internal.mysql.catalog;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.value.QueriedType;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code information_schema}, which shows only what the login has some privilege on. Each query names one database, and
 * none joins, since MariaDB would otherwise open every table of the server.
 */
public final class MysqlCatalog {

    private static final Set<String> SERVERS_OWN = Set.of("information_schema", "mysql", "performance_schema", "sys");

    private static final int DENIED = 1142;
    private static final int NO_SUCH_TABLE = 1146;

    private MysqlCatalog() {}

    private record ColumnRow(String table, String name, QueriedType type, boolean inKey) {}

    private record IndexRow(String table, String index, String column) {}

    private record KeyRow(String table, String key, TableName parent, String parentColumn, String column) {}

    private record RuleRow(String table, String key, String onDelete, String onUpdate) {}

    public static List<String> schemas(Connection connection) throws SQLException {
        return Fragment.of("SELECT schema_name FROM information_schema.schemata")
                .query(connection, row -> row.getString(1))
                .stream()
                .filter(schema -> !SERVERS_OWN.contains(schema))
                .sorted()
                .toList();
    }

    /** When each table was made or last altered, in seconds. MariaDB gives the time at which its file was last touched. */
    public static Map<TableName, Long> creationTimes(Connection connection, String schema) throws SQLException {
        return Fragment.of(
                        "SELECT table_name, unix_timestamp(create_time) FROM information_schema.tables",
                        where("table_schema", schema, null),
                        " AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')")
                .query(connection, row -> Map.entry(new TableName(schema, row.getString(1)), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public static Optional<CatalogTable> table(Connection connection, TableName name) throws SQLException {
        return tables(connection, name.schema(), name.table()).stream().findFirst();
    }

    /** {@code only} is a table's name, or null for all. */
    public static List<CatalogTable> tables(Connection connection, String schema, @Nullable String only)
            throws SQLException {
        Fragment where = where("table_schema", schema, only);
        Map<String, List<ColumnRow>> columns = Fragment.of(
                        "SELECT table_name, column_name, data_type, column_type, character_set_name, column_key",
                        " FROM information_schema.columns",
                        where,
                        " ORDER BY ordinal_position")
                .query(
                        connection,
                        row -> new ColumnRow(
                                row.getString(1),
                                row.getString(2),
                                new QueriedType(row.getString(3), row.getString(4), row.getString(5)),
                                "PRI".equals(row.getString(6))))
                .stream()
                .collect(Collectors.groupingBy(ColumnRow::table));
        Map<String, List<IndexRow>> indexes = Fragment.of(
                        "SELECT table_name, index_name, coalesce(column_name, '') FROM information_schema.statistics",
                        where,
                        " AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', seq_in_index")
                .query(connection, row -> new IndexRow(row.getString(1), row.getString(2), row.getString(3)))
                .stream()
                .collect(Collectors.groupingBy(IndexRow::table));
        return Fragment.of("SELECT table_name, table_type FROM information_schema.tables", where, " ORDER BY 1")
                .query(
                        connection,
                        row -> table(
                                new TableName(schema, row.getString(1)),
                                row.getString(2),
                                columns.getOrDefault(row.getString(1), List.of()),
                                indexes.getOrDefault(row.getString(1), List.of())))
                .stream()
                .filter(table -> !table.columns().isEmpty())
                .toList();
    }

    /** Where there is no primary key, the server marks the unique key that it takes for one. */
    private static CatalogTable table(TableName name, String kind, List<ColumnRow> rows, List<IndexRow> indexes) {
        Map<String, QueriedType> columns = new LinkedHashMap<>();
        rows.forEach(column -> columns.put(column.name(), column.type()));
        Set<String> marked =
                rows.stream().filter(ColumnRow::inKey).map(ColumnRow::name).collect(Collectors.toSet());
        List<String> key = indexes.stream()
                .collect(Collectors.groupingBy(
                        IndexRow::index, LinkedHashMap::new, Collectors.mapping(IndexRow::column, Collectors.toList())))
                .values()
                .stream()
                .filter(index -> marked.equals(Set.copyOf(index)))
                .findFirst()
                .orElse(List.of());
        return new CatalogTable(name, kind, columns, key);
    }

    /** By the name of the child. {@code only} is one of those, or null for all. */
    public static Map<String, List<Cascade>> cascades(Connection connection, String schema, @Nullable String only)
            throws SQLException {
        Map<List<String>, List<KeyRow>> keys = Fragment.of(
                        "SELECT table_name, constraint_name, referenced_table_schema, referenced_table_name, referenced_column_name, column_name",
                        " FROM information_schema.key_column_usage",
                        where("table_schema", schema, only),
                        " AND referenced_table_name IS NOT NULL ORDER BY ordinal_position")
                .query(
                        connection,
                        row -> new KeyRow(
                                row.getString(1),
                                row.getString(2),
                                new TableName(row.getString(3), row.getString(4)),
                                row.getString(5),
                                row.getString(6)))
                .stream()
                .collect(Collectors.groupingBy(row -> List.of(row.table(), row.key())));
        List<RuleRow> rules = new ArrayList<>(rules(connection, schema, only));
        Set<String> hidden =
                keys.keySet().stream().map(key -> key.get(0)).collect(Collectors.toCollection(HashSet::new));
        rules.forEach(rule -> hidden.remove(rule.table()));
        for (String table : hidden) {
            rules.addAll(rulesInDefinition(connection, new TableName(schema, table), keys.keySet()));
        }
        Map<String, List<Cascade>> cascades = new TreeMap<>();
        for (RuleRow rule : rules) {
            List<KeyRow> parts = keys.get(List.of(rule.table(), rule.key()));
            if (parts != null) {
                Cascade key = new Cascade(
                        rule.key(),
                        parts.stream().map(KeyRow::column).toList(),
                        parts.get(0).parent(),
                        parts.stream().map(KeyRow::parentColumn).toList(),
                        rule.onDelete(),
                        rule.onUpdate());
                if (key.actsOnDelete() || key.actsOnUpdate()) {
                    cascades.computeIfAbsent(rule.table(), child -> new ArrayList<>())
                            .add(key);
                }
            }
        }
        return cascades;
    }

    /** MariaDB shows no rules to a login that may only read. */
    public static boolean showsRules(Connection connection, String schema) throws SQLException {
        return !rules(connection, schema, null).isEmpty();
    }

    private static List<RuleRow> rules(Connection connection, String schema, @Nullable String only)
            throws SQLException {
        return Fragment.of(
                        "SELECT table_name, constraint_name, delete_rule, update_rule FROM information_schema.referential_constraints",
                        where("constraint_schema", schema, only))
                .query(
                        connection,
                        row -> new RuleRow(row.getString(1), row.getString(2), row.getString(3), row.getString(4)));
    }

    private static List<RuleRow> rulesInDefinition(Connection connection, TableName table, Set<List<String>> keys)
            throws SQLException {
        try {
            String definition = Fragment.of("SHOW CREATE TABLE ", MysqlSyntax.quote(table))
                    .query(connection, row -> row.getString(2))
                    .get(0);
            // Observer's sessions have ANSI_QUOTES.
            Tokens tokens = Tokens.of(definition, Set.of(Syntax.BACKTICK_NAMES, Syntax.BACKSLASH_ESCAPES));
            tokens.accept("create table");
            tokens.table(table.schema());
            return Cascade.declaredIn(tokens.items(), table.schema()).stream()
                    .map(key -> new RuleRow(table.table(), key.name(), key.onDelete(), key.onUpdate()))
                    .toList();
        } catch (SQLException failure) {
            if (failure.getErrorCode() != NO_SUCH_TABLE && failure.getErrorCode() != DENIED) {
                throw failure;
            }
            return keys.stream()
                    .filter(key ->
                            failure.getErrorCode() == DENIED && key.get(0).equals(table.table()))
                    .map(key -> new RuleRow(table.table(), key.get(1), Cascade.UNKNOWN, Cascade.UNKNOWN))
                    .toList();
        }
    }

    private static Fragment where(String column, String schema, @Nullable String table) {
        return Fragment.of(
                " WHERE ",
                column,
                " = ",
                Fragment.value(schema),
                table == null ? "" : Fragment.of(" AND table_name = ", Fragment.value(table)));
    }
}

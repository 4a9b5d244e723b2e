package dev.observer.internal.mysql.log;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.catalog.CatalogTable;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.value.KeyColumn;
import dev.observer.internal.state.KeyOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The order of the index that serves as a table's key. */
record MysqlKeyOrder(String index, List<KeyColumn> columns, MysqlConnection shared) implements KeyOrder {

    /** By default the server sorts by the first kilobyte of a value's weights. */
    private static final String WHOLE_VALUES =
            "SET SESSION max_sort_length = 65536, sort_buffer_size = CAST(greatest(@@sort_buffer_size, 4194304) AS UNSIGNED)";

    /** {@code direction} is null where the index does not keep the whole values in order, as a prefix or a hash does not. */
    private record Part(
            String index, String column, @Nullable String direction) {}

    static @Nullable MysqlKeyOrder of(CatalogTable table, Connection connection, MysqlConnection shared)
            throws SQLException {
        Fragment where = new Fragment(
                " WHERE table_schema = ? AND table_name = ?",
                List.of(table.name().schema(), table.name().table()));
        Map<String, @Nullable String> collations = new HashMap<>();
        Fragment.of("SELECT column_name, collation_name FROM information_schema.columns", where)
                .query(connection, row -> collations.put(row.getString(1), row.getString(2)) == null);
        Map<String, List<Part>> indexes = Fragment.of(
                        "SELECT index_name, coalesce(column_name, ''), if(index_type = 'BTREE' AND sub_part IS NULL, collation, NULL)",
                        " FROM information_schema.statistics",
                        where,
                        " AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', seq_in_index")
                .query(connection, row -> new Part(row.getString(1), row.getString(2), row.getString(3)))
                .stream()
                .collect(Collectors.groupingBy(Part::index, LinkedHashMap::new, Collectors.toList()));
        for (List<Part> parts : indexes.values()) {
            if (parts.stream().map(Part::column).toList().equals(table.key())) {
                List<KeyColumn> columns = parts.stream()
                        .filter(part -> part.direction() != null)
                        .map(part -> new KeyColumn(
                                MysqlSyntax.quote(part.column()),
                                requireNonNull(table.columns().get(part.column())),
                                collations.get(part.column()),
                                "D".equals(part.direction())))
                        .filter(KeyColumn::isComparable)
                        .toList();
                return columns.size() < parts.size()
                        ? null
                        : new MysqlKeyOrder(parts.get(0).index(), columns, shared);
            }
        }
        return null;
    }

    @Override
    public String signature() {
        return columns.stream().map(KeyColumn::signature).collect(joining(", "));
    }

    @Override
    public List<Integer> sort(List<List<Object>> keys) throws SQLException {
        List<Fragment> rows = new ArrayList<>();
        for (List<Object> key : keys) {
            List<Fragment> values = IntStream.range(0, columns.size())
                    .mapToObj(i -> columns.get(i).sorted(key.get(i)))
                    .toList();
            rows.add(Fragment.of("SELECT " + rows.size() + ", ", Fragment.join(", ", values)));
        }
        String order = IntStream.range(0, columns.size())
                .mapToObj(i -> (i + 2) + direction(columns.get(i)) + ", ")
                .collect(joining());
        return shared.call(connection -> {
            MysqlConnector.execute(connection, WHOLE_VALUES);
            return Fragment.of(Fragment.join(" UNION ALL ", rows), " ORDER BY ", order, "1")
                    .query(connection, row -> row.getInt(1));
        });
    }

    /** What follows {@code FROM table}. The server would not search the index for a comparison of rows. */
    Fragment rowsAfter(@Nullable List<Object> key) {
        List<Fragment> alternatives = new ArrayList<>();
        Fragment equalSoFar = Fragment.of("");
        for (int i = 0; key != null && i < columns.size(); i++) {
            alternatives.add(Fragment.of(equalSoFar, columns.get(i).isAfter(key.get(i))));
            equalSoFar = Fragment.of(equalSoFar, columns.get(i).isAt(key.get(i)), " AND ");
        }
        return Fragment.of(
                " FORCE INDEX (" + MysqlSyntax.quote(index) + ")" + (key == null ? "" : " WHERE "),
                Fragment.join(" OR ", alternatives),
                columns.stream()
                        .map(column -> column.quoted() + direction(column))
                        .collect(joining(", ", " ORDER BY ", "")));
    }

    private static String direction(KeyColumn column) {
        return column.descending() ? " DESC" : "";
    }
}

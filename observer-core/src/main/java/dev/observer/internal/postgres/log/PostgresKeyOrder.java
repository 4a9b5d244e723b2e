package dev.observer.internal.postgres.log;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.value.PostgresLiterals;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.KeyOrder;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The order of a primary key's index, which always has its columns' collations and their types' default operators. */
final class PostgresKeyOrder implements KeyOrder {

    /** A domain counts as its base type. An array is left out, since an event does not have its bounds. */
    private static final String COLUMNS = """
            SELECT a.attname, format('%I.%I', n.nspname, t.typname), d.typtype = 'd',
                coalesce((SELECT format(' COLLATE %I.%I', cn.nspname, collname) FROM pg_catalog.pg_collation c
                    JOIN pg_catalog.pg_namespace cn ON cn.oid = collnamespace WHERE c.oid = a.attcollation), ''),
                CASE WHEN t.typtype = 'b' AND n.nspname <> 'pg_catalog' THEN format(', %I', n.nspname) ELSE '' END,
                coalesce((SELECT md5(array_agg(enumlabel ORDER BY enumsortorder)::text) FROM pg_catalog.pg_enum WHERE enumtypid = t.oid), '')
            FROM unnest(?::text[]) WITH ORDINALITY k(name, place)
            JOIN pg_catalog.pg_attribute a ON a.attrelid = ?::text::regclass AND a.attname = k.name
            JOIN pg_catalog.pg_type d ON d.oid = a.atttypid
            JOIN pg_catalog.pg_type t ON t.oid = coalesce(nullif(d.typbasetype, 0), d.oid)
            JOIN pg_catalog.pg_namespace n ON n.oid = t.typnamespace
            WHERE t.typtype <> 'd' AND t.typcategory <> 'A' AND has_schema_privilege(n.oid, 'USAGE') ORDER BY k.place""";

    private final List<Column> columns;
    private final PostgresConnection dedicated;

    /**
     * @param operatorSchema what to append to the search path for an extension's type
     * @param labels a digest of an enum's labels
     */
    private record Column(
            String name, String type, boolean isDomain, String collate, String operatorSchema, String labels) {

        /** An integer is compared as the widest, so that widening its column changes nothing. */
        String valueType() {
            return type.replaceFirst("^pg_catalog\\.int[24]$", "pg_catalog.int8");
        }

        String selected() {
            return "t." + SqlText.quote(name) + (isDomain ? "::" + type : "");
        }
    }

    private PostgresKeyOrder(List<Column> columns, PostgresConnection dedicated) {
        this.columns = columns;
        this.dedicated = dedicated;
    }

    /** {@code table} is given as SQL. */
    static @Nullable PostgresKeyOrder of(String table, List<String> key, Queries queries, PostgresConnection dedicated)
            throws SQLException {
        List<Column> columns = queries.query(
                COLUMNS,
                row -> new Column(
                        row.getString(1),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6)),
                key.toArray(String[]::new),
                table);
        return key.isEmpty() || columns.size() < key.size() ? null : new PostgresKeyOrder(columns, dedicated);
    }

    @Override
    public String signature() {
        return columns.stream()
                .map(column ->
                        SqlText.quote(column.name()) + " " + column.valueType() + column.labels() + column.collate())
                .collect(joining(", "));
    }

    @Override
    public List<Integer> sort(List<List<Object>> keys) throws SQLException {
        String sql = SnapshotReader.SPELLING + "SELECT place - 1 FROM unnest("
                + String.join(", ", Collections.nCopies(columns.size(), "?::text[]")) + ") WITH ORDINALITY k("
                + IntStream.range(0, columns.size())
                        .mapToObj(i -> "k" + i + ", ")
                        .collect(joining()) + "place) ORDER BY "
                + IntStream.range(0, columns.size())
                        .mapToObj(i -> "k" + i + "::" + columns.get(i).valueType()
                                + columns.get(i).collate() + ", ")
                        .collect(joining())
                + "place";
        Object[] arrays = IntStream.range(0, columns.size())
                .mapToObj(i -> keys.stream()
                        .map(key -> PostgresLiterals.own(key.get(i)))
                        .toArray(String[]::new))
                .toArray();
        return dedicated.call(queries -> queries.query(sql, row -> row.getInt(1), arrays));
    }

    /** For the rest of the transaction. Without its own operators, a citext would be compared as text. */
    void prepare(Queries queries) throws SQLException {
        String schemas = columns.stream().map(Column::operatorSchema).collect(joining());
        if (!schemas.isEmpty()) {
            queries.one(
                    "SELECT set_config('search_path', concat(coalesce(nullif(current_setting('search_path'), ''), 'pg_catalog'), ?::text), true)",
                    row -> true,
                    schemas);
        }
    }

    /** What follows {@code FROM table t}. */
    Fragment rowsAfter(@Nullable List<Object> key) {
        String selected = columns.stream().map(Column::selected).collect(joining(", "));
        if (key == null) {
            return Fragment.of(" ORDER BY ", selected);
        }
        List<Fragment> values = IntStream.range(0, columns.size())
                .mapToObj(i -> Fragment.of(
                        Fragment.value(PostgresLiterals.own(key.get(i))),
                        "::text::",
                        columns.get(i).valueType()))
                .toList();
        return Fragment.of(" WHERE (", selected, ") > (", Fragment.join(", ", values), ") ORDER BY ", selected);
    }
}

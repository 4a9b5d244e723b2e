package dev.observer.internal.postgres;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.postgres.driver.Login;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.value.PostgresLiterals;
import dev.observer.internal.postgres.value.PostgresValues;
import dev.observer.internal.postgres.value.RowTextParser;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** PostgreSQL at either end of a replica. A column's type is named after its output function. */
final class PostgresReplicas implements ReplicaDialect {
    private static final String COLUMNS =
            "ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = %s AND attnum = ANY (%s))::text";

    @Override
    public void configure(Connection connection) throws SQLException {
        // The time-outs keep a hung instance from holding the target, and the target's DDL from holding us.
        Fragment.of(
                        "SET TimeZone = 'UTC'; SET lc_monetary = 'C'; SET lock_timeout = '10s'; SET idle_in_transaction_session_timeout = '1min'")
                .update(connection);
    }

    @Override
    public List<String> begin(List<TableName> tables) {
        return List.of("BEGIN ISOLATION LEVEL READ COMMITTED; SET CONSTRAINTS ALL DEFERRED; LOCK TABLE "
                + tables.stream().map(PostgresReplicas::quote).collect(joining(", ")) + " IN ROW EXCLUSIVE MODE");
    }

    @Override
    public List<String> lock(TableName table) {
        return List.of("LOCK TABLE " + quote(table) + " IN EXCLUSIVE MODE");
    }

    @Override
    public String defaultSchema(Connection connection) throws SQLException {
        return login(connection).defaultSchema();
    }

    @Override
    public String location(Connection connection) throws SQLException {
        return login(connection).database();
    }

    private static Login login(Connection connection) throws SQLException {
        return Queries.on(connection, "pg_catalog", Login::of);
    }

    @Override
    public String identity(Connection connection, String prefix) throws SQLException {
        boolean visible = !query(
                        connection,
                        "SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE nspname = ? AND relname = 'meta'"
                                + " AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')",
                        row -> true,
                        prefix)
                .isEmpty();
        return visible
                ? String.join(
                        "",
                        query(
                                connection,
                                "SELECT identity FROM " + SqlText.quote(prefix, "meta"),
                                row -> row.getString(1)))
                : "";
    }

    @Override
    public Optional<TableName> find(Connection connection, TableName name) throws SQLException {
        return query(
                        connection,
                        "SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE relkind IN ('r', 'p')"
                                + " AND nspname IN (?::name, ?::name) AND relname IN (?::name, ?::name) ORDER BY nspname, relname",
                        row -> new TableName(row.getString(1), row.getString(2)),
                        name.schema(),
                        SqlText.fold(name.schema()),
                        name.table(),
                        SqlText.fold(name.table()))
                .stream()
                .findFirst();
    }

    @Override
    public TargetTable describe(Connection connection, TableName table) throws SQLException {
        List<TargetTable.Field> fields = query(
                connection,
                """
                SELECT attname, regexp_replace(typoutput::text, '_?out$', ''), greatest(atttypmod, typtypmod, 4) - 4, NOT (attnotnull OR typnotnull),
                    CASE WHEN attgenerated <> '' THEN 'BY_DATABASE' WHEN attidentity = 'a' THEN 'AT_INSERT' ELSE 'BY_WRITER' END
                FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum""",
                row -> new TargetTable.Field(
                        row.getString(1),
                        row.getString(2),
                        row.getInt(3),
                        row.getBoolean(4),
                        TargetTable.Filled.valueOf(row.getString(5))),
                quote(table));
        List<Set<String>> keys = query(
                connection,
                "SELECT " + COLUMNS.formatted("indrelid", "(indkey::int2[])[0:indnkeyatts - 1]")
                        + " FROM pg_index WHERE indrelid = ?::regclass AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL",
                row -> names(row, 1),
                quote(table));
        List<String> unique = query(connection, """
                SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid
                WHERE indrelid = ?::regclass AND (indisunique OR indisexclusion) AND (attnum = ANY (indkey) OR attnum IN (
                    SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = indexrelid AND refobjid = indrelid))""", row -> row.getString(1), quote(table));
        return new TargetTable(
                table,
                query(connection, "SELECT ?::regclass::oid", row -> row.getString(1), quote(table))
                        .get(0),
                fields,
                keys,
                Set.copyOf(unique));
    }

    @Override
    public List<TargetTable.Reference> references(Connection connection) throws SQLException {
        return query(
                connection,
                "SELECT cn.nspname, c.relname, " + COLUMNS.formatted("conrelid", "conkey") + ", pn.nspname, p.relname, "
                        + COLUMNS.formatted("confrelid", "confkey") + """
                , confupdtype NOT IN ('a', 'r') FROM pg_constraint
                JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
                JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace WHERE contype = 'f'""",
                row -> new TargetTable.Reference(
                        new TableName(row.getString(1), row.getString(2)),
                        names(row, 3),
                        new TableName(row.getString(4), row.getString(5)),
                        names(row, 6),
                        row.getBoolean(7)));
    }

    @Override
    public String fingerprint(Connection connection, List<TableName> tables) throws SQLException {
        return String.valueOf(query(connection, """
                SELECT md5(string_agg(concat_ws(':', c.oid, relfilenode, attnum, atttypid, atttypmod, attname), ',' ORDER BY c.oid, attnum))
                FROM unnest(?::text[]) wanted JOIN pg_class c ON c.oid = to_regclass(wanted) JOIN pg_attribute ON attrelid = c.oid AND attnum > 0""", row -> String.valueOf(row.getString(1)), (Object)
                        tables.stream().map(PostgresReplicas::quote).toArray(String[]::new))
                .get(0));
    }

    @Override
    public Object convert(TargetTable.Field field, Object value, RowFactory source) {
        return PostgresLiterals.of(field.type(), value, source);
    }

    @Override
    public @Nullable Object read(ResultSet row, int index) throws SQLException {
        return row.getObject(index) instanceof byte[] bytes ? PostgresValues.text(bytes) : row.getString(index);
    }

    // Without a type, text is read as whatever the column is.
    @Override
    public void bind(PreparedStatement statement, int index, @Nullable Object converted) throws SQLException {
        statement.setObject(index, converted, Types.OTHER);
    }

    @Override
    public String insert(String table, String columns) {
        return "INSERT INTO " + table + " (" + columns + ") OVERRIDING SYSTEM VALUE";
    }

    @Override
    public String update(String table) {
        return "UPDATE " + table;
    }

    @Override
    public Optional<String> unusedValue(String table, TargetTable.Field field) {
        String largest = "(SELECT max(" + SqlText.quote(field.name()) + ") FROM " + table + ")";
        return Optional.ofNullable(
                switch (field.type()) {
                    case "text", "varchar", "bpchar" ->
                        "left(md5(random()::text), " + (field.length() > 0 ? field.length() : 32) + ")";
                    case "int2", "int4", "int8", "numeric", "float4", "float8", "date" -> largest + " + 1";
                    case "timestamp", "timestamptz" -> largest + " + interval '1 second'";
                    case "uuid" -> "gen_random_uuid()";
                    case "bytea" -> "uuid_send(gen_random_uuid())";
                    default -> null;
                });
    }

    @Override
    public boolean isRefusal(SQLException failure) {
        return Queries.isState(failure, "22", "23");
    }

    private static Set<String> names(ResultSet row, int index) throws SQLException {
        return Set.copyOf(RowTextParser.strings(row.getString(index)));
    }

    private static String quote(TableName table) {
        return SqlText.quote(table.schema(), table.table());
    }

    private static <T> List<T> query(
            Connection connection, String sql, SqlFunction<ResultSet, T> row, Object... arguments) throws SQLException {
        return new Fragment(sql, List.of(arguments)).query(connection, row);
    }
}

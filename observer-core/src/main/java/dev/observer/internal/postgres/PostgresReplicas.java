package dev.observer.internal.postgres;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.dialect.WriteCounter;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.postgres.driver.Login;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.value.PostgresLiterals;
import dev.observer.internal.postgres.value.PostgresNumbers;
import dev.observer.internal.postgres.value.PostgresValues;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** PostgreSQL at either end of a replica. */
final class PostgresReplicas implements ReplicaDialect {
    // For the transaction only: behind a pooler, the session is other clients' too. The time-outs keep a hung instance
    // from holding the target, and the target's DDL from holding us. A statement may take as long as its table needs.
    private static final String SETTINGS = """
            SELECT set_config('statement_timeout', '0', true), set_config('lock_timeout', '10s', true),
                set_config('idle_in_transaction_session_timeout', '1min', true),
                CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL THEN set_config('transaction_timeout', '0', true) END,
                set_config('TimeZone', 'UTC', true), set_config('lc_monetary', 'C', true),
                set_config('IntervalStyle', 'postgres', true), set_config('extra_float_digits', '1', true)""";

    /** Types whose values are equal only if their texts are. */
    private static final Set<String> EXACT = Set.of("int2", "int4", "int8", "uuid", "date", "timestamp", "timestamptz");

    @Override
    public void configure(Connection connection) {
        // Each transaction has its own settings.
    }

    @Override
    public List<String> begin(List<TableName> tables) {
        return List.of("BEGIN ISOLATION LEVEL READ COMMITTED; " + SETTINGS
                + "; SET CONSTRAINTS ALL DEFERRED; LOCK TABLE "
                + tables.stream().map(PostgresReplicas::quote).collect(joining(", ")) + " IN ROW EXCLUSIVE MODE");
    }

    @Override
    public Optional<String> skipTriggers() {
        return Optional.of("SET LOCAL session_replication_role = replica");
    }

    @Override
    public List<String> fireDeferred() {
        return List.of("SET CONSTRAINTS ALL IMMEDIATE");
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
        return PostgresTargetCatalog.describe(
                connection,
                table,
                fingerprint(connection, List.of(table)) + PostgresTargetCatalog.partitions(connection, table));
    }

    @Override
    public List<TargetTable.Trigger> triggers(Connection connection, TableName table, String prefix, boolean skipping)
            throws SQLException {
        return PostgresTargetCatalog.triggers(connection, table, prefix, skipping);
    }

    @Override
    public WriteCounter countWrites(Connection connection, Map<TargetTable, List<TargetTable.Field>> tables) {
        return new PostgresWriteCounter(
                connection, tables.keySet().stream().map(TargetTable::name).toList());
    }

    @Override
    public List<TargetTable.Reference> references(Connection connection, List<TableName> tables) throws SQLException {
        return PostgresTargetCatalog.references(connection, tables);
    }

    @Override
    public String detailsFingerprint(Connection connection, List<TableName> tables) throws SQLException {
        return PostgresTargetCatalog.detailsFingerprint(connection, tables);
    }

    @Override
    public boolean forgetsDroppedColumns() {
        return false;
    }

    @Override
    public boolean mayBeRebuilt(Connection connection, TableName table, TableName since) {
        return false;
    }

    @Override
    public void advance(Connection connection, TargetTable.Sequence sequence, long value) throws SQLException {
        query(
                connection,
                "SELECT setval(seqrelid, greatest(least(copied, seqmax), seqmin)) FROM " + sequence.name()
                        + ", pg_sequence, (SELECT ?::int8 AS copied) v WHERE seqrelid = ?::regclass AND copied "
                        + (sequence.ascending() ? ">=" : "<=") + " last_value",
                row -> true,
                value,
                sequence.name());
    }

    @Override
    public boolean takesBytes(TargetTable.Field field) {
        return field.type().equals("bytea");
    }

    @Override
    public boolean takesJson(TargetTable.Field field) {
        return field.type().startsWith("json") || field.type().endsWith("]");
    }

    @Override
    public Optional<String> json(Connection connection, byte[] bytes) {
        return Optional.empty();
    }

    @Override
    public String same(TargetTable.Field field, String value) {
        // An index can serve only the first form, but not every type has an equality, and 1.0 equals 1.00.
        return !field.nullable() && EXACT.contains(field.type())
                ? field.quoted() + " = " + value
                : field.quoted() + "::text COLLATE \"C\" IS NOT DISTINCT FROM (" + value + ")::text";
    }

    @Override
    public String image(List<TargetTable.Field> fields) {
        return fields.stream().map(TargetTable.Field::quoted).collect(joining(", ", "ROW(", ")::text COLLATE \"C\""));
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
        String literal = PostgresLiterals.of(field.type(), value, source);
        PostgresNumbers.requireUnrounded(field, value, literal);
        return literal;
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
        return Queries.isState(failure, "22", "23", "P0", "54000");
    }

    private static String quote(TableName table) {
        return SqlText.quote(table.schema(), table.table());
    }

    private static <T> List<T> query(
            Connection connection, String sql, SqlFunction<ResultSet, T> row, Object... arguments) throws SQLException {
        return new Fragment(sql, List.of(arguments)).query(connection, row);
    }
}

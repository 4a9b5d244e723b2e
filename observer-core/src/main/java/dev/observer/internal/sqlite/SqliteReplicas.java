package dev.observer.internal.sqlite;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.dialect.JsonText;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.dialect.Times;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;
import org.sqlite.core.Codes;

/** SQLite at either end of a replica. */
final class SqliteReplicas implements ReplicaDialect {
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .appendPattern("HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter(Locale.ROOT);

    @Override
    public void configure(Connection connection) throws SQLException {
        Fragment.of("PRAGMA foreign_keys = ON").update(connection);
    }

    @Override
    public List<String> begin(List<TableName> tables) {
        return List.of("BEGIN IMMEDIATE", "PRAGMA defer_foreign_keys = ON");
    }

    @Override
    public List<String> lock(TableName table) {
        return List.of();
    }

    @Override
    public String defaultSchema(Connection connection) {
        return "main";
    }

    @Override
    public String location(Connection connection) throws SQLException {
        String path = texts(connection, "SELECT file FROM pragma_database_list WHERE name = 'main'")
                .get(0);
        return path.isEmpty() ? "memory " + System.identityHashCode(connection) : path;
    }

    @Override
    public String identity(Connection connection, String prefix) throws SQLException {
        return find(connection, new TableName("main", prefix + "_meta")).isEmpty()
                ? ""
                : String.join("", texts(connection, "SELECT identity FROM " + prefix + "_meta"));
    }

    @Override
    public Optional<TableName> find(Connection connection, TableName name) throws SQLException {
        return texts(
                        connection,
                        "SELECT name FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE AND ? = 'main'",
                        name.table(),
                        name.schema())
                .stream()
                .findFirst()
                .map(table -> new TableName("main", table));
    }

    @Override
    public TargetTable describe(Connection connection, TableName table) throws SQLException {
        String name = table.table();
        List<TargetTable.Field> fields = new Fragment(
                        "SELECT name, lower(type), \"notnull\", hidden FROM pragma_table_xinfo(?)", List.of(name))
                .query(
                        connection,
                        row -> new TargetTable.Field(
                                row.getString(1),
                                row.getString(2),
                                0,
                                row.getInt(3) == 0,
                                row.getInt(4) == 0 ? TargetTable.Filled.BY_WRITER : TargetTable.Filled.BY_DATABASE));
        List<Set<String>> keys = new ArrayList<>();
        Set<String> primary = Set.copyOf(texts(connection, "SELECT name FROM pragma_table_info(?) WHERE pk > 0", name));
        if (!primary.isEmpty()) {
            keys.add(primary);
        }
        Set<String> unique = new HashSet<>(primary);
        RawConnection sql = new RawConnection(connection.unwrap(SQLiteConnection.class));
        for (RawConnection.Values index : sql.query("PRAGMA index_list(" + SqlText.quote(name) + ")")) {
            if (index.number(2) != 0) {
                List<String> columns =
                        texts(connection, "SELECT coalesce(name, '') FROM pragma_index_info(?)", index.text(1));
                SqlStatement definition = new SqlStatement(
                        String.join(
                                "",
                                texts(
                                        connection,
                                        "SELECT coalesce(sql, '') FROM sqlite_master WHERE name = ?",
                                        index.text(1))),
                        SqliteSyntax.SYNTAX);
                fields.stream()
                        .map(TargetTable.Field::name)
                        .filter(column -> columns.contains(column) || definition.mentions(SqlText.fold(column)))
                        .forEach(unique::add);
                if (index.number(4) == 0) {
                    keys.add(Set.copyOf(columns));
                }
            }
        }
        return new TargetTable(
                table,
                texts(connection, "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = ?", name)
                        .get(0),
                fields,
                keys,
                unique);
    }

    /** One for each column of a foreign key. */
    @Override
    public List<TargetTable.Reference> references(Connection connection) throws SQLException {
        return Fragment.of("""
                SELECT child.name, k."from", parent.name, k.on_update NOT IN ('NO ACTION', 'RESTRICT'),
                    (SELECT name FROM pragma_table_xinfo(parent.name) WHERE name = k."to" COLLATE NOCASE OR (k."to" IS NULL AND pk = k.seq + 1))
                FROM sqlite_master child, pragma_foreign_key_list(child.name) k, sqlite_master parent
                WHERE child.type = 'table' AND parent.type = 'table' AND parent.name = k."table" COLLATE NOCASE""")
                .query(
                        connection,
                        row -> new TargetTable.Reference(
                                new TableName("main", row.getString(1)),
                                Set.of(row.getString(2)),
                                new TableName("main", row.getString(3)),
                                Set.of(String.valueOf(row.getString(5))),
                                row.getBoolean(4)));
    }

    // Of the whole file: dropping a table's last column and adding it again leaves no other trace.
    @Override
    public String fingerprint(Connection connection, List<TableName> tables) throws SQLException {
        return texts(connection, "PRAGMA schema_version").get(0);
    }

    @Override
    public Object convert(TargetTable.Field field, Object value, RowFactory source) {
        if (value instanceof Boolean flag) {
            return flag ? 1L : 0L;
        }
        if (value instanceof Number number) {
            return number(field, number);
        }
        if (value instanceof UUID id && field.type().contains("blob")) {
            return ByteBuffer.allocate(16)
                    .putLong(id.getMostSignificantBits())
                    .putLong(id.getLeastSignificantBits())
                    .array();
        }
        if (value instanceof Temporal time) {
            return time(field, time);
        }
        return value instanceof byte[] ? value : value instanceof List<?> ? JsonText.of(value) : value.toString();
    }

    private static Object number(TargetTable.Field field, Number number) {
        if (number instanceof BigDecimal exact) {
            // As text it is exact in a TEXT column, and any other column with a type converts it itself.
            return field.type().isEmpty() || field.type().equals("any")
                    ? (Object) exact.doubleValue()
                    : exact.toPlainString();
        }
        if (number instanceof Float || number instanceof Double) {
            // SQLite would store NaN as NULL.
            if (Double.isNaN(number.doubleValue())) {
                return "NaN";
            }
            // Widening a float would turn 0.1 into 0.10000000149.
            return number instanceof Float ? Double.valueOf(number.toString()) : number;
        }
        return number.longValue();
    }

    private static Object time(TargetTable.Field field, Temporal time) {
        if (time instanceof LocalTime clock) {
            return clock.equals(LocalTime.MAX) ? "24:00:00" : TIME.format(clock);
        }
        LocalDate date = LocalDate.from(time);
        if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
            return date.equals(LocalDate.MAX) ? "infinity" : "-infinity";
        }
        if (time instanceof LocalDate) {
            return date.toString();
        }
        return field.type().contains("int")
                ? (Object) requireNonNull(Times.instantInJvmZone(time)).toEpochMilli()
                : date + " " + TIME.format(time);
    }

    @Override
    public @Nullable Object read(ResultSet row, int index) throws SQLException {
        Object value = row.getObject(index);
        return value instanceof Integer small ? (Object) small.longValue() : value;
    }

    @Override
    public void bind(PreparedStatement statement, int index, @Nullable Object converted) throws SQLException {
        statement.setObject(index, converted);
    }

    // OR ABORT overrides the table's own ON CONFLICT clauses.
    @Override
    public String insert(String table, String columns) {
        return "INSERT OR ABORT INTO " + table + " (" + columns + ")";
    }

    @Override
    public String update(String table) {
        return "UPDATE OR ABORT " + table;
    }

    @Override
    public Optional<String> unusedValue(String table, TargetTable.Field field) {
        String column = SqlText.quote(field.name());
        return Optional.of("CASE typeof(" + column
                + ") WHEN 'text' THEN hex(randomblob(16)) WHEN 'blob' THEN randomblob(16) ELSE (SELECT max(" + column
                + ") + 1 FROM " + table + ") END");
    }

    @Override
    public boolean isRefusal(SQLException failure) {
        int code = failure.getErrorCode() & 0xff;
        return code == Codes.SQLITE_CONSTRAINT || code == Codes.SQLITE_MISMATCH;
    }

    private static List<String> texts(Connection connection, String sql, Object... arguments) throws SQLException {
        return new Fragment(sql, List.of(arguments)).query(connection, row -> row.getString(1));
    }
}

package dev.observer.internal.sqlite;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.dialect.JsonText;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.dialect.Times;
import dev.observer.internal.dialect.WriteCounter;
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
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;
import org.sqlite.core.Codes;

/** SQLite at either end of a replica. */
final class SqliteReplicas implements ReplicaDialect {
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .appendPattern("HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter(Locale.ROOT);

    /** The driver takes whatever follows the point for milliseconds, and fails without it. */
    private static final DateTimeFormatter DRIVERS_TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT);

    // In a STRICT table, ANY is what no type is in another.
    private static final String FIELDS = """
            SELECT c.name, CASE WHEN t.strict AND lower(c.type) = 'any' THEN '' ELSE lower(c.type) END,
                   "notnull" OR (pk AND lower(c.type) = 'integer'), hidden
            FROM pragma_table_list(?) t, pragma_table_xinfo(?) c WHERE t.schema = 'main' ORDER BY cid""";

    @Override
    public void configure(Connection connection) throws SQLException {
        Fragment.of("PRAGMA foreign_keys = ON").update(connection);
    }

    @Override
    public BooleanSupplier watchForReplacement(Connection connection) throws SQLException {
        return new SqliteTargetFile(path(connection), connection.getMetaData().getURL())::isReplaced;
    }

    // The WAL goes by the file's name, so SQLite would take the old file's for the new one's.
    @Override
    public void abandon(Connection connection) throws SQLException {
        texts(connection, "PRAGMA main.wal_checkpoint(TRUNCATE)");
    }

    @Override
    public List<String> begin(List<TableName> tables) {
        return List.of("BEGIN IMMEDIATE", "PRAGMA defer_foreign_keys = ON");
    }

    @Override
    public Optional<String> skipTriggers() {
        return Optional.empty();
    }

    @Override
    public List<String> fireDeferred() {
        return List.of();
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
        String path = path(connection);
        return path.isEmpty() ? "memory " + System.identityHashCode(connection) : path;
    }

    private static String path(Connection connection) throws SQLException {
        return texts(connection, "SELECT file FROM pragma_database_list WHERE name = 'main'")
                .get(0);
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
        List<TargetTable.Field> fields = new Fragment(FIELDS, List.of(name, name))
                .query(
                        connection,
                        row -> new TargetTable.Field(
                                row.getString(1),
                                row.getString(2),
                                "?",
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
        boolean withoutRowId = !texts(connection, "SELECT 1 FROM pragma_table_list(?) WHERE wr", name)
                .isEmpty();
        List<String> rowId = withoutRowId ? primary.stream().map(SqlText::quote).toList() : List.of("_rowid_");
        return new Fragment("SELECT rootpage, sql FROM sqlite_master WHERE type = 'table' AND name = ?", List.of(name))
                .query(
                        connection,
                        row -> new TargetTable(
                                table,
                                SqlText.quote(table.schema(), name),
                                rowId,
                                row.getString(1),
                                row.getString(2),
                                fields,
                                keys,
                                unique,
                                List.of()))
                .get(0);
    }

    @Override
    public List<TargetTable.Trigger> triggers(Connection connection, TableName table, String prefix, boolean skipping)
            throws SQLException {
        return new Fragment(
                        "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE ORDER BY name",
                        List.of(table.table()))
                        .query(
                                connection,
                                row -> new TargetTable.Trigger(
                                        "trigger \"" + row.getString(1) + "\"", row.getString(2)))
                        .stream()
                        .filter(trigger -> !trigger.label().startsWith("trigger \"" + prefix + "_"))
                        .toList();
    }

    @Override
    public WriteCounter countWrites(Connection connection, Map<TargetTable, List<TargetTable.Field>> tables)
            throws SQLException {
        return new SqliteWriteCounter(connection, tables);
    }

    @Override
    public List<TargetTable.Reference> references(Connection connection, List<TableName> tables) throws SQLException {
        // No name has the character 0 in it.
        return Fragment.of("""
                SELECT child, group_concat("from", char(0)), parent, group_concat(coalesce("to", ''), char(0)),
                    on_update NOT IN ('NO ACTION', 'RESTRICT'), on_delete NOT IN ('NO ACTION', 'RESTRICT')
                FROM (SELECT child.name AS child, parent.name AS parent, k.id, k."from", k.on_update, k.on_delete,
                        (SELECT name FROM pragma_table_xinfo(parent.name) WHERE name = k."to" COLLATE NOCASE OR (k."to" IS NULL AND pk = k.seq + 1)) AS "to"
                    FROM sqlite_master child, pragma_foreign_key_list(child.name) k, sqlite_master parent
                    WHERE child.type = 'table' AND parent.type = 'table' AND parent.name = k."table" COLLATE NOCASE)
                GROUP BY child, id""")
                .query(
                        connection,
                        row -> new TargetTable.Reference(
                                new TableName("main", row.getString(1)),
                                List.of(row.getString(2).split("\0", -1)),
                                new TableName("main", row.getString(3)),
                                List.of(row.getString(4).split("\0", -1)),
                                row.getBoolean(5),
                                row.getBoolean(6)));
    }

    @Override
    public String detailsFingerprint(Connection connection, List<TableName> tables) {
        return "";
    }

    @Override
    public boolean forgetsDroppedColumns() {
        return true;
    }

    // A new table may get the very page and rowid of the one that was dropped. But it is listed after all older ones,
    // also
    // by VACUUM.
    @Override
    public boolean mayBeRebuilt(Connection connection, TableName table, TableName since) throws SQLException {
        String listedBefore = """
                SELECT 1 FROM sqlite_master one, sqlite_master other
                WHERE one.type = 'table' AND one.name = ? AND other.type = 'table' AND other.name = ? AND one.rowid < other.rowid""";
        return texts(connection, listedBefore, table.table(), since.table()).isEmpty();
    }

    @Override
    public void advance(Connection connection, TargetTable.Sequence sequence, long value) {
        // A new row's id is beyond all that its table has.
    }

    @Override
    public boolean takesBytes(TargetTable.Field field) {
        return field.type().contains("blob") || field.type().contains("binary");
    }

    @Override
    public boolean takesJson(TargetTable.Field field) {
        return false;
    }

    @Override
    public Optional<String> json(Connection connection, byte[] bytes) throws SQLException {
        return texts(connection, "SELECT json(?) WHERE json_valid(?, 8)", bytes, bytes).stream()
                .findFirst();
    }

    @Override
    public String same(TargetTable.Field field, String value) {
        // Only a column without an affinity keeps 1 and 1.0 apart.
        return field.type().isEmpty() || field.type().contains("blob")
                ? "quote(" + field.quoted() + ") = quote(" + value + ")"
                : field.quoted() + " IS " + value + " COLLATE BINARY";
    }

    @Override
    public String image(List<TargetTable.Field> fields) {
        // quote() ends a text at the character 0.
        return fields.stream()
                .map(field -> "CASE typeof(%1$s) WHEN 'text' THEN 't' || hex(%1$s) ELSE quote(%1$s) END"
                        .formatted(field.quoted()))
                .collect(Collectors.joining(" || ',' || "));
    }

    // Of the whole file: dropping a table's last column and adding it again leaves no other trace.
    @Override
    public String fingerprint(Connection connection, List<TableName> tables) throws SQLException {
        return texts(connection, "PRAGMA schema_version").get(0);
    }

    @Override
    public Object convert(TargetTable.Field field, Object value, RowFactory source) {
        if (value instanceof Long whole) {
            return SqliteAffinity.whole(field.type(), whole);
        }
        if (value instanceof String text) {
            return SqliteAffinity.text(field.type(), text);
        }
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
            return SqliteAffinity.decimal(field.type(), exact);
        }
        if (number instanceof Float || number instanceof Double) {
            // SQLite would store NaN as NULL.
            if (Double.isNaN(number.doubleValue())) {
                return "NaN";
            }
            // Widening a float would turn 0.1 into 0.10000000149.
            return SqliteAffinity.real(
                    field.type(), number instanceof Double real ? real : Double.valueOf(number.toString()));
        }
        return number.longValue();
    }

    private static Object time(TargetTable.Field field, Temporal time) {
        boolean forDriver = field.type().contains("date") || field.type().contains("time");
        if (time instanceof LocalTime clock) {
            if (forDriver) {
                return LocalDate.EPOCH + " " + DRIVERS_TIME.format(clock);
            }
            return clock.equals(LocalTime.MAX) ? "24:00:00" : TIME.format(clock);
        }
        LocalDate date = LocalDate.from(time);
        if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
            return date.equals(LocalDate.MAX) ? "infinity" : "-infinity";
        }
        if (time instanceof LocalDate) {
            return forDriver ? forDriver(date.atStartOfDay()) : date.toString();
        }
        if (field.type().contains("int")) {
            return requireNonNull(Times.instantInJvmZone(time)).toEpochMilli();
        }
        return forDriver ? forDriver(time) : date + " " + TIME.format(time);
    }

    // The driver reads a text in the JVM's zone and passes over an offset, which SQLite's functions and events heed.
    private static String forDriver(Temporal time) {
        if (time instanceof OffsetDateTime moment) {
            OffsetDateTime local =
                    moment.atZoneSameInstant(ZoneId.systemDefault()).toOffsetDateTime();
            // An offset with seconds, as zones had long ago, is one that neither can read.
            int seconds = local.getOffset().getTotalSeconds();
            return seconds == 0 || seconds % 60 != 0
                    ? forDriver(moment.toLocalDateTime())
                    : forDriver(local.toLocalDateTime()) + local.getOffset();
        }
        return LocalDate.from(time) + " " + DRIVERS_TIME.format(time);
    }

    @Override
    public @Nullable Object read(ResultSet row, int index) throws SQLException {
        Object value = row.getObject(index);
        return value instanceof Integer small ? (Object) small.longValue() : value;
    }

    @Override
    public void bind(PreparedStatement statement, int index, @Nullable Object converted) throws SQLException {
        // The driver's setObject tries many other types first.
        if (converted instanceof String text) {
            statement.setString(index, text);
        } else {
            statement.setObject(index, converted);
        }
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

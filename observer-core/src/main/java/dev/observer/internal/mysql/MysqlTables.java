package dev.observer.internal.mysql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.observer.Row;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.ForeignKey;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.dialect.Times;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.value.KeyColumn;
import dev.observer.internal.mysql.value.QueriedType;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tables on MySQL and MariaDB. CURRENT_TIMESTAMP is in the session's zone, which drivers neither set nor reliably know.
 * So times travel as text, and the server converts them.
 */
final class MysqlTables implements TableDialect {

    private static final DateTimeFormatter TEXT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
    private static final Set<String> TIMES = Set.of("datetime", "timestamp");
    private static final Set<String> EPOCH = Set.of("bigint", "decimal", "double");

    /** The types of which the drivers make other values than the binary log has. */
    private static final Pattern READ_AS_LOGGED =
            Pattern.compile("date.*|time.*|year|float|double|bit.*|uuid|inet[46]");

    private static final int DUPLICATE_KEY = 1062;
    /** Starts the label of a column that holds another's time in the session's zone and in UTC. */
    private static final String TIME_OF = "observer time of ";

    @Override
    public Set<Syntax> syntax() {
        return MysqlSyntax.SYNTAX;
    }

    @Override
    public String quote(String identifier) {
        return MysqlSyntax.quote(identifier);
    }

    @Override
    public Optional<TableInfo> describe(Connection connection, TablePattern name, boolean aboutToWrite)
            throws SQLException {
        NamePattern schema = name.schema();
        Fragment named = Fragment.of(
                "table_schema = ",
                schema == null ? "DATABASE()" : Fragment.value(schema.text()),
                " AND table_name = ",
                Fragment.value(name.table().text()));
        return TableInfo.of(Fragment.of(
                        "SELECT table_schema, table_name, DATABASE(), column_name, if(column_type = 'bit(1)', 'bit(1)', data_type), datetime_precision, coalesce(generation_expression, '') <> '',",
                        " (SELECT seq_in_index FROM information_schema.statistics s WHERE ",
                        named,
                        " AND index_name = 'PRIMARY' AND s.column_name = c.column_name),",
                        " EXISTS (SELECT 1 FROM information_schema.statistics WHERE ",
                        named,
                        " AND index_name <> 'PRIMARY' AND non_unique = 0)",
                        " FROM information_schema.columns c WHERE ",
                        named,
                        " ORDER BY ordinal_position")
                .query(
                        connection,
                        row -> new TableInfo.Part(
                                new TableName(row.getString(1), row.getString(2)),
                                new Naming(String.valueOf(row.getString(3)), true),
                                new Column(
                                        row.getString(4),
                                        SqlText.fold(row.getString(5)),
                                        EPOCH.contains(row.getString(5)) ? 3 : row.getInt(6),
                                        row.getBoolean(7)),
                                row.getInt(8),
                                row.getBoolean(9))));
    }

    @Override
    public List<ForeignKey> foreignKeys(Connection connection, TableName table) throws SQLException {
        return ForeignKey.read(
                connection,
                Fragment.of(
                        "SELECT constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name",
                        " FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND table_schema = ",
                        Fragment.value(table.schema()),
                        " AND table_name = ",
                        Fragment.value(table.table()),
                        " ORDER BY constraint_name, ordinal_position"));
    }

    @Override
    public void stream(Connection connection, Fragment query, List<Column> columns, Consumer<@Nullable Object[]> rows)
            throws SQLException {
        // Connector/J streams only for this size, which MariaDB's driver refuses.
        int fetchSize = connection.getMetaData().getDriverName().contains("MariaDB") ? 1000 : Integer.MIN_VALUE;
        List<QueriedType.Reader> readers =
                columns.stream().map(MysqlTables::reader).toList();
        query.stream(
                connection,
                fetchSize,
                row -> {
                    @Nullable Object[] values = new Object[columns.size()];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = readers.get(i).read(row, i + 1);
                    }
                    return values;
                },
                rows);
    }

    private static QueriedType.Reader reader(Column column) {
        if (column.type().matches("(tiny|small|medium)int")) {
            return (row, index) -> row.getObject(index, Integer.class);
        }
        return READ_AS_LOGGED.matcher(column.type()).matches() ? queried(column).reader() : ResultSet::getObject;
    }

    private static QueriedType queried(Column column) {
        return new QueriedType(column.type(), column.type(), null);
    }

    @Override
    public String selectAsEvent(Column column, String sql) {
        String inUtc = column.type().equals("timestamp")
                ? "TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(" + sql + ") SECOND"
                : sql;
        return READ_AS_LOGGED.matcher(column.type()).matches() ? queried(column).select(inUtc) : sql;
    }

    // A text takes the collation of what it is compared with, and a TIMESTAMP the session's zone.
    @Override
    public Fragment eventValue(Column column, Object value) {
        return value instanceof String || value instanceof OffsetDateTime
                ? value(column, value)
                : new KeyColumn(quote(column.name()), queried(column), null, false).compared(value);
    }

    // MariaDB compares a list of rows without converting their texts to the columns' character sets.
    @Override
    public Fragment isAmong(List<String> columns, List<List<Fragment>> rows) {
        if (columns.size() == 1) {
            return TableDialect.super.isAmong(columns, rows);
        }
        Function<List<Fragment>, Fragment> equal = row -> Fragment.join(
                " AND ",
                IntStream.range(0, row.size())
                        .mapToObj(i -> Fragment.of(columns.get(i), " = ", row.get(i)))
                        .toList());
        return Fragment.of("(", Fragment.join(" OR ", rows.stream().map(equal).toList()), ")");
    }

    @Override
    public Fragment value(Column column, @Nullable Object value) {
        Instant time = EPOCH.contains(column.type()) ? Times.instantInJvmZone(value) : Times.instant(value);
        if (time != null) {
            return EPOCH.contains(column.type())
                    ? Fragment.value(time.toEpochMilli())
                    : Fragment.of(
                            "CONVERT_TZ(",
                            Fragment.value(TEXT.format(time.atOffset(ZoneOffset.UTC))),
                            ", '+00:00', @@session.time_zone)");
        }
        if (value instanceof LocalDateTime local) {
            return Fragment.value(TEXT.format(local));
        }
        return Fragment.value(
                value instanceof Enum<?> constant ? constant.name() : value instanceof UUID ? value.toString() : value);
    }

    @Override
    public Fragment now(Column column) {
        if (column.type().matches("(tiny|small|medium)?int|float")) {
            throw Times.tooSmall(column);
        }
        return Fragment.of(
                EPOCH.contains(column.type())
                        ? "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)"
                        : column.type().equals("date") ? "CURRENT_DATE" : "CURRENT_TIMESTAMP(" + column.digits() + ")");
    }

    @Override
    public Optional<Fragment> movedStamp(Column column, String held, Fragment stamp) {
        if (column.type().equals("date")) {
            return Optional.empty();
        }
        LongFunction<String> plus = steps -> EPOCH.contains(column.type())
                ? " + " + steps
                : " + INTERVAL " + steps * column.unitMicros() + " MICROSECOND";
        // Text is compared as bytes, since a text that is no time would fail the statement.
        UnaryOperator<Fragment> comparable = value -> EPOCH.contains(column.type()) || TIMES.contains(column.type())
                ? value
                : Fragment.of("CAST(", value, " AS BINARY)");
        return Optional.of(Fragment.of(
                "CASE WHEN ",
                held,
                " BETWEEN ",
                comparable.apply(stamp),
                " AND ",
                comparable.apply(Fragment.of(stamp, plus.apply(MOST_STEPS_AHEAD))),
                " THEN ",
                held,
                plus.apply(1),
                " ELSE ",
                stamp,
                " END"));
    }

    @Override
    public String selectList(TableInfo table) {
        return Stream.concat(
                        Stream.of("*"),
                        table.columns().stream()
                                .filter(column -> TIMES.contains(column.type()))
                                .map(column ->
                                        "concat(%1$s, '/', CONVERT_TZ(%1$s, @@session.time_zone, '+00:00')) AS %2$s"
                                                .formatted(quote(column.name()), quote(TIME_OF + column.name()))))
                .collect(joining(", "));
    }

    /** A time comes with the session's offset, so that it gives both the right instant and the stored date and time. */
    @Override
    public Map<String, @Nullable Object> read(ResultSet row) throws SQLException {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        ResultSetMetaData columns = row.getMetaData();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            String label = columns.getColumnLabel(i);
            if (label.startsWith(TIME_OF)) {
                values.put(label.substring(TIME_OF.length()), time(row.getString(i)));
            } else {
                values.put(
                        label,
                        switch (columns.getColumnType(i)) {
                            case Types.TIMESTAMP -> row.getString(i);
                            case Types.DATE ->
                                row.getObject(i) instanceof java.sql.Date
                                        ? row.getObject(i, LocalDate.class)
                                        : row.getObject(i);
                            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> row.getBytes(i);
                            default -> row.getObject(i);
                        });
            }
        }
        return values;
    }

    private static @Nullable OffsetDateTime time(@Nullable String localAndUtc) {
        if (localAndUtc == null) {
            return null;
        }
        List<LocalDateTime> times = Arrays.stream(localAndUtc.split("/"))
                .map(text -> LocalDateTime.parse(text.replace(' ', 'T')))
                .toList();
        return times.get(0).atOffset(ZoneOffset.ofTotalSeconds((int)
                Duration.between(times.get(1), times.get(0)).toSeconds()));
    }

    @Override
    public Optional<Row> insertReturning(
            Connection connection,
            Fragment insert,
            TableInfo table,
            Function<@Nullable Object, Optional<Fragment>> select)
            throws SQLException {
        return DataSources.inTransaction(connection, () -> {
            try (PreparedStatement statement =
                    connection.prepareStatement(insert.text(), Statement.RETURN_GENERATED_KEYS)) {
                insert.bind(statement);
                statement.executeUpdate();
                try (ResultSet keys = statement.getGeneratedKeys()) {
                    Optional<Fragment> query = select.apply(keys.next() ? keys.getObject(1) : null);
                    return query.isEmpty()
                            ? Optional.empty()
                            : rows(connection, query.get()).stream().findFirst();
                }
            }
        });
    }

    // In one transaction, or the row that is read back could be a later writer's.
    @Override
    public Optional<Row> updateReturning(Connection connection, Fragment update, TableInfo table, Fragment select)
            throws SQLException {
        return DataSources.inTransaction(
                connection,
                () -> update.update(connection) == 0
                        ? Optional.empty()
                        : rows(connection, select).stream().findFirst());
    }

    @Override
    public Fragment insert(String table, Map<Column, Fragment> values, boolean ownKey) {
        return values.isEmpty()
                ? Fragment.of("INSERT INTO ", table, " () VALUES ()")
                : TableDialect.super.insert(table, values, ownKey);
    }

    @Override
    public Fragment proposed(Column column) {
        return Fragment.of("VALUES(", quote(column.name()), ")");
    }

    @Override
    public Fragment orUpdate(Fragment insert, TableInfo table, Map<Column, Fragment> updated) {
        return Fragment.of(
                insert,
                " ON DUPLICATE KEY UPDATE ",
                assignments(
                        updated.isEmpty()
                                ? table.key().stream().collect(toMap(column -> column, this::proposed))
                                : updated));
    }

    // ON DUPLICATE KEY reacts to every unique key, and would overwrite a row that has another primary key.
    @Override
    public void upsert(
            Connection connection,
            Fragment insert,
            TableInfo table,
            Map<Column, Fragment> updated,
            @Nullable Fragment update)
            throws SQLException {
        if (!table.otherUniqueKeys() || update == null) {
            orUpdate(insert, table, updated).update(connection);
            return;
        }
        try {
            insert.update(connection);
        } catch (SQLException failure) {
            if (failure.getErrorCode() != DUPLICATE_KEY || update.update(connection) == 0) {
                throw failure;
            }
        }
    }
}

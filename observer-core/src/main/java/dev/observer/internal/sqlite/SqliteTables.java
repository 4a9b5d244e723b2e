package dev.observer.internal.sqlite;

import dev.observer.internal.config.Timestamps;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.ForeignKey;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.dialect.Times;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sql.Syntax;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import dev.observer.internal.sqlite.driver.SqliteTimes;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;

/** Tables on SQLite, which has no type for a time. */
final class SqliteTables implements TableDialect {

    private static final DateTimeFormatter TEXT = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);
    private static final DateTimeFormatter ISO = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);
    private static final String UTC = "+00:00";

    private final Timestamps.Format format;

    private final SqliteTimes times;
    private final RowFactory rowFactory;

    /** What follows the milliseconds of a time in UTC. */
    private final String zone;

    /** What is cut off a whole second, so that it equals what CURRENT_TIMESTAMP gives. It may be empty. */
    private final String wholeSecond;

    SqliteTables(Timestamps.Format format, SqliteTimes times) {
        this.format = format;
        this.times = times;
        this.rowFactory = new RowFactory(times);
        // Text that looks like the driver's own would be read back as local time, so there it must name its zone.
        boolean local = !ZoneId.systemDefault().normalized().equals(ZoneOffset.UTC);
        if (format == Timestamps.Format.ISO_8601) {
            this.zone = local && times.isLocalText("2001-01-15T12:00:00.001Z") ? UTC : "Z";
            this.wholeSecond = "";
        } else {
            this.zone = local && times.isLocalText("2001-01-15 12:00:00.001") ? UTC : "";
            this.wholeSecond = local && times.isLocalText("2001-01-15 12:00:00") ? "" : ".000" + zone;
        }
    }

    @Override
    public RowFactory rowFactory() {
        return rowFactory;
    }

    @Override
    public Set<Syntax> syntax() {
        return SqliteSyntax.SYNTAX;
    }

    // In double quotes, the name of a column that has gone would be read as a string.
    @Override
    public String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    @Override
    public Optional<TableInfo> describe(Connection connection, TablePattern name, boolean aboutToWrite)
            throws SQLException {
        if (aboutToWrite && !connection.getAutoCommit()) {
            // Lock first: reading the catalog would pin a snapshot, and the write could then fail with BUSY_SNAPSHOT.
            DataSourceProxy.asWrite(
                    connection, new RawConnection(connection.unwrap(SQLiteConnection.class))::lockForWriting);
        }
        NamePattern schema = name.schema();
        TableName table = new TableName(
                schema == null ? "main" : schema.text(), name.table().text());
        return TableInfo.of(Fragment.of(
                        "SELECT name, type, pk, hidden FROM pragma_table_xinfo(",
                        Fragment.value(table.table()),
                        schema == null ? "" : Fragment.of(", ", Fragment.value(table.schema())),
                        ") WHERE hidden <> 1")
                .query(
                        connection,
                        row -> new TableInfo.Part(
                                table,
                                new Naming("main", true),
                                new Column(row.getString(1), SqlText.fold(row.getString(2)), 3, row.getInt(4) != 0),
                                row.getInt(3),
                                false)));
    }

    @Override
    public List<ForeignKey> foreignKeys(Connection connection, TableName table) throws SQLException {
        return ForeignKey.read(
                connection,
                Fragment.of(
                        "SELECT id, `from`, ",
                        Fragment.value(table.schema()),
                        ", `table`, `to` FROM pragma_foreign_key_list(",
                        Fragment.value(table.table()),
                        ", ",
                        Fragment.value(table.schema()),
                        ") ORDER BY id, seq"));
    }

    @Override
    public Fragment value(Column column, @Nullable Object value) {
        return Fragment.value(stored(column, value));
    }

    private @Nullable Object stored(Column column, @Nullable Object value) {
        Instant time = Times.instantInJvmZone(value);
        if (time != null) {
            LocalDateTime spelt =
                    value instanceof LocalDateTime local ? local : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
            // As the driver counts, which differs from java.time before 1900.
            Instant moment = value instanceof LocalDateTime local
                    ? Timestamp.valueOf(local).toInstant()
                    : time;
            return switch (formatOf(column)) {
                case TEXT -> (TEXT.format(spelt) + zone).replace(wholeSecond, "");
                case ISO_8601 -> ISO.format(spelt) + zone;
                case EPOCH_SECONDS -> readable(moment.getEpochSecond(), moment);
                case EPOCH_MILLIS -> readable(moment.toEpochMilli(), moment);
            };
        }
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        return value instanceof java.sql.Date || value instanceof Time ? value.toString() : value;
    }

    /** The number, unless the connection's settings would make another time of it. */
    private Number readable(long number, Instant time) {
        boolean same = times.apply(number, Instant.class) instanceof Timestamp read
                && read.toInstant().getEpochSecond() == time.getEpochSecond();
        return same ? (Number) number : times.number(time);
    }

    @Override
    public Fragment now(Column column) {
        return Fragment.of(
                switch (formatOf(column)) {
                    case TEXT, ISO_8601 -> spelt(column, "'now'");
                    case EPOCH_SECONDS -> "CAST(strftime('%s', 'now') AS INTEGER)";
                    case EPOCH_MILLIS -> "CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)";
                });
    }

    @Override
    public Optional<Fragment> movedStamp(Column column, String held, Fragment stamp) {
        boolean text = formatOf(column) == Timestamps.Format.TEXT || formatOf(column) == Timestamps.Format.ISO_8601;
        Fragment ahead = text
                ? Fragment.of("(julianday(", held, ") - julianday(", stamp, ")) * 86400000")
                : Fragment.of(held, " - ", stamp);
        String next = text ? spelt(column, held + ", '+0.001 seconds'") : held + " + 1";
        return Optional.of(Fragment.of(
                "CASE WHEN ", ahead, " BETWEEN 0 AND " + MOST_STEPS_AHEAD + " THEN ", next, " ELSE ", stamp, " END"));
    }

    // The stored text may be another spelling of the same time.
    @Override
    public Fragment holds(Column column, Object time) {
        String name = quote(column.name());
        Instant instant = Times.instantInJvmZone(time);
        if (instant == null) {
            return Fragment.of(name, " = ", value(column, time));
        }
        Object text = time instanceof LocalDateTime ? time.toString() : instant.toString();
        return Fragment.of(
                "(julianday(",
                name,
                ") = julianday(",
                Fragment.value(text),
                ") OR ",
                name,
                " IN (",
                Fragment.value(instant.toEpochMilli()),
                ", ",
                Fragment.value(times.stored(instant)),
                ", ",
                Fragment.value(
                        LocalDateTime.ofInstant(instant, ZoneId.systemDefault()).toString()),
                instant.getNano() == 0 ? Fragment.of(", ", Fragment.value(instant.getEpochSecond())) : "",
                "))");
    }

    @Override
    public Map<String, @Nullable Object> read(ResultSet row) throws SQLException {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        ResultSetMetaData columns = row.getMetaData();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            Object value = row.getObject(i);
            values.put(columns.getColumnLabel(i), value instanceof Integer small ? (Object) small.longValue() : value);
        }
        return values;
    }

    private String spelt(Column column, String time) {
        String pattern = formatOf(column) == Timestamps.Format.TEXT ? "%Y-%m-%d %H:%M:%f" : "%Y-%m-%dT%H:%M:%f";
        String text = "strftime('" + pattern + zone + "', " + time + ")";
        return wholeSecond.isEmpty() ? text : "replace(" + text + ", '" + wholeSecond + "', '')";
    }

    private Timestamps.Format formatOf(Column column) {
        return column.type().contains("int") && format != Timestamps.Format.EPOCH_SECONDS
                ? Timestamps.Format.EPOCH_MILLIS
                : format;
    }
}

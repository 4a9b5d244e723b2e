package dev.observer.internal.postgres.value;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Moves values between the driver and the Java types that events have. */
public final class PostgresValues {

    private PostgresValues() {}

    public static Map<String, @Nullable Object> read(ResultSet row) throws SQLException {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        ResultSetMetaData columns = row.getMetaData();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            Object value = read(row, i);
            values.put(
                    columns.getColumnLabel(i), value instanceof LocalDateTime time ? inSessionZone(time, row) : value);
        }
        return values;
    }

    // By JDBC type: asking for a type's name would cost the driver a catalog query of its own.
    private static @Nullable Object read(ResultSet row, int i) throws SQLException {
        if (row.getObject(i) == null) {
            return null;
        }
        return switch (row.getMetaData().getColumnType(i)) {
            case Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.REAL, Types.NUMERIC, Types.BINARY ->
                row.getObject(i);
            case Types.BIT -> row.getString(i).matches("[01]*") ? row.getString(i) : row.getObject(i);
            case Types.DOUBLE ->
                row.getString(i).matches("-?([\\d.]+([eE].*)?|Infinity|NaN)") ? row.getObject(i) : row.getString(i);
            case Types.DATE -> row.getObject(i, LocalDate.class);
            case Types.TIME ->
                row.getString(i).matches("[\\d:.]+") ? row.getObject(i, LocalTime.class) : row.getString(i);
            case Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE -> timestamp(row, i);
            case Types.ARRAY -> elements(row.getArray(i));
            default -> row.getObject(i) instanceof UUID id ? id : row.getString(i);
        };
    }

    private static Object timestamp(ResultSet row, int i) throws SQLException {
        try {
            return row.getObject(i, LocalDateTime.class);
        } catch (SQLException hasZone) {
            return row.getObject(i, OffsetDateTime.class);
        }
    }

    private static List<@Nullable Object> elements(java.sql.Array array) throws SQLException {
        List<@Nullable Object> elements = new ArrayList<>();
        try (ResultSet element = array.getResultSet()) {
            while (element.next()) {
                elements.add(read(element, 2));
            }
        }
        return elements;
    }

    // A LocalDateTime is taken to be in the JVM's zone. Where the session was given another, the value must say so.
    private static Object inSessionZone(LocalDateTime time, ResultSet row) throws SQLException {
        String zone =
                row.getStatement().getConnection().unwrap(PGConnection.class).getParameterStatus("TimeZone");
        if (zone == null
                || zone.equals(ZoneId.systemDefault().getId())
                || time.equals(LocalDateTime.MAX)
                || time.equals(LocalDateTime.MIN)
                || !ZoneId.getAvailableZoneIds().contains(zone)) {
            return time;
        }
        OffsetDateTime inSession = time.atZone(ZoneId.of(zone)).toOffsetDateTime();
        return inSession.equals(time.atZone(ZoneId.systemDefault()).toOffsetDateTime()) ? time : inSession;
    }

    /** The text from which the server would read the value. */
    public static String text(Object value) {
        if (value instanceof Collection<?> elements) {
            return elements.stream().map(PostgresValues::element).collect(joining(",", "{", "}"));
        }
        if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        }
        return value instanceof Enum<?> constant ? constant.name() : value.toString();
    }

    static String element(@Nullable Object value) {
        if (value == null) {
            return "NULL";
        }
        return value instanceof Collection
                ? text(value)
                : '"' + text(value).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}

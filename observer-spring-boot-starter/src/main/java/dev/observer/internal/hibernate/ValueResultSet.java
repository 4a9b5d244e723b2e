package dev.observer.internal.hibernate;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.binding.Conversion;
import dev.observer.internal.binding.RowValues;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.TimeZone;
import java.util.regex.Pattern;
import javax.sql.rowset.serial.SerialBlob;
import javax.sql.rowset.serial.SerialClob;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ClassUtils;
import org.springframework.util.NumberUtils;

/** Gives one value of a row as a driver's {@code ResultSet} would, whichever column is asked for. */
final class ValueResultSet implements InvocationHandler {

    private static final Pattern LOCAL_TEXT = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:[\\d:.]+");
    private static final Pattern NUMBER = Pattern.compile("-?[\\d.]+");

    private final RowValues row;
    private final int position;
    private final @Nullable Object value;

    /** Whether the server sends even an instant as a local time of the session's zone, as MySQL does. */
    private final boolean sendsLocalTimes;

    ValueResultSet(RowValues row, int position, boolean sendsLocalTimes) {
        this.row = row;
        this.position = position;
        this.value = row.valueArray()[position];
        this.sendsLocalTimes = sendsLocalTimes;
    }

    static ResultSet of(RowValues row, int position, boolean sendsLocalTimes) {
        return proxy(ResultSet.class, new ValueResultSet(row, position, sendsLocalTimes));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(ValueResultSet.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws SQLException {
        if (method.getName().equals("wasNull")) {
            return value == null;
        }
        if (arguments == null || !method.getName().startsWith("get")) {
            throw new SQLFeatureNotSupportedException(method.getName());
        }
        Class<?> type = method.getReturnType();
        if (value == null) {
            return Array.get(Array.newInstance(type, 1), 0);
        }
        Object option = arguments.length > 1 ? arguments[1] : null;
        return switch (method.getName()) {
            case "getObject" -> option instanceof Class<?> wanted ? object(value, wanted) : RowValues.copy(value);
            case "getTimestamp" -> timestamp(value, (Calendar) option);
            case "getTime" -> time(value, (Calendar) option);
            case "getCharacterStream", "getNCharacterStream" -> new StringReader(as(String.class));
            case "getClob" -> new SerialClob(as(String.class).toCharArray());
            case "getBinaryStream" -> new ByteArrayInputStream(bytes(value));
            case "getBlob" -> new SerialBlob(bytes(value));
            case "getBytes" -> bytes(value);
            case "getArray" -> array(value);
            default -> plain(value, ClassUtils.resolvePrimitiveIfNecessary(type));
        };
    }

    private <T> T as(Class<T> type) {
        // Hibernate is about to apply its own zone.
        RowValues byConnection = row.timeReader() instanceof TableTimes mapped
                ? new RowValues(row.columnArray(), row.valueArray(), mapped.connection())
                : row;
        return type.cast(requireNonNull(byConnection.convert(position, TypeDescriptor.valueOf(type), Conversion.NONE)));
    }

    private @Nullable Object plain(Object stored, Class<?> type) {
        if (type == stored.getClass() && (stored instanceof String || stored instanceof Number)) {
            return stored;
        }
        return stored instanceof Boolean flag && Number.class.isAssignableFrom(type)
                ? NumberUtils.convertNumberToTargetClass(flag ? 1 : 0, type.asSubclass(Number.class))
                : as(type);
    }

    private byte[] bytes(Object stored) {
        return stored instanceof byte[] bytes ? bytes.clone() : as(String.class).getBytes(StandardCharsets.UTF_8);
    }

    private Object object(Object stored, Class<?> type) {
        // PostgreSQL's driver takes a timestamp without a zone for UTC here.
        return type == OffsetDateTime.class && !sendsLocalTimes && stored instanceof LocalDateTime time
                ? time.atOffset(ZoneOffset.UTC)
                : as(type);
    }

    /** A calendar gives the zone of a local time, and means nothing for an instant. */
    Timestamp timestamp(Object stored, @Nullable Calendar calendar) {
        if (stored instanceof String text && LOCAL_TEXT.matcher(text).matches()) {
            return in(calendar, LocalDateTime.parse(text.replace(' ', 'T')));
        }
        if (calendar == null || !isLocalTime()) {
            return as(Timestamp.class);
        }
        return in(calendar, stored instanceof LocalDateTime time ? time : as(LocalDateTime.class));
    }

    boolean isLocalTime() {
        return sendsLocalTimes
                || value instanceof LocalDateTime
                || value instanceof LocalDate
                || (value instanceof String text && !NUMBER.matcher(text).matches());
    }

    Time time(Object stored, @Nullable Calendar calendar) {
        if (stored instanceof String text && LOCAL_TEXT.matcher(text).matches()) {
            return new Time(timestamp(stored, calendar).getTime());
        }
        return stored instanceof LocalTime || stored instanceof Duration
                ? new Time(in(calendar, as(LocalTime.class).atDate(LocalDate.EPOCH))
                        .getTime())
                : as(Time.class);
    }

    // Drivers count by java.util's calendar, which differs from java.time's before 1900.
    private static Timestamp in(@Nullable Calendar zone, LocalDateTime time) {
        Calendar calendar = new GregorianCalendar(zone == null ? TimeZone.getDefault() : zone.getTimeZone());
        calendar.clear();
        calendar.set(
                time.getYear(),
                time.getMonthValue() - 1,
                time.getDayOfMonth(),
                time.getHour(),
                time.getMinute(),
                time.getSecond());
        Timestamp timestamp = new Timestamp(calendar.getTimeInMillis());
        timestamp.setNanos(time.getNano());
        return timestamp;
    }

    private static java.sql.Array array(Object stored) {
        return proxy(java.sql.Array.class, (proxy, method, arguments) -> switch (method.getName()) {
            case "getArray" -> elements(stored);
            case "free" -> null;
            default -> throw new SQLFeatureNotSupportedException(method.getName());
        });
    }

    private static @Nullable Object elements(@Nullable Object stored) {
        return stored instanceof List<?> list
                ? list.stream().map(ValueResultSet::elements).toArray()
                : RowValues.copy(stored);
    }
}

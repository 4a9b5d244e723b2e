package dev.observer.internal.binding;

import java.sql.Time;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Date;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Converts between the ways in which databases hold a time. Text without an offset is UTC, as SQLite writes it. A
 * {@code LocalDateTime} is in the JVM's zone, as JDBC drivers take it.
 */
final class TimeConversions {

    private static final Set<Class<?>> TYPES = Set.of(
            Instant.class,
            OffsetDateTime.class,
            ZonedDateTime.class,
            LocalDateTime.class,
            LocalDate.class,
            LocalTime.class,
            OffsetTime.class,
            Timestamp.class,
            java.sql.Date.class,
            Time.class,
            Date.class);

    private static final Set<Class<?>> WITHOUT_ZONE =
            Set.of(LocalDateTime.class, LocalDate.class, LocalTime.class, java.sql.Date.class);

    private static final DateTimeFormatter TEXT = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendPattern("['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[ ][XXX][X]['['VV']']")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    /** For a number whose unit is unknown. As seconds this is the year 5138, and as milliseconds 1973. */
    private static final long SMALLEST_MILLIS = 100_000_000_000L;

    private static final double JULIAN_EPOCH = 2_440_587.5;
    private static final double LARGEST_JULIAN_DAY = 5_373_484.5;

    private TimeConversions() {}

    static boolean supports(Class<?> type) {
        return TYPES.contains(type);
    }

    /**
     * Converts a value to one of the supported types.
     *
     * @param reader where the connection's settings decide what a value means: given the value and the type, it returns
     *     that time, or the value itself if the settings have nothing to say
     */
    static Object convert(String column, Object value, Class<?> type, @Nullable TimeReader reader) {
        Object read = reader == null ? value : reader.read(column, value, type);
        return type.isInstance(value) && read.equals(value) ? value : convert(read, type);
    }

    private static Object convert(Object value, Class<?> type) {
        if (value instanceof String text && text.indexOf(':') == 2) {
            return type == OffsetTime.class ? OffsetTime.parse(text) : convert(LocalTime.parse(text), type);
        }
        // MySQL's TIME is a length of time, which may be negative or exceed a day.
        if (value instanceof Duration time && (type == LocalTime.class || type == Time.class)) {
            return convert(LocalTime.ofNanoOfDay(time.toNanos()), type);
        }
        if (value instanceof LocalTime time && type == Time.class) {
            return new Time(Timestamp.valueOf(time.atDate(LocalDate.EPOCH)).getTime());
        }
        return convertTimestamp(value, type);
    }

    private static Object convertTimestamp(Object value, Class<?> type) {
        if (value instanceof Timestamp time && WITHOUT_ZONE.contains(type)) {
            // java.sql has a calendar and zone offsets of its own, which differ from java.time's before 1900.
            return convert(time.toLocalDateTime(), type);
        }
        if (value instanceof Timestamp time && type == Time.class) {
            return new Time(time.getTime());
        }
        if (value instanceof LocalDateTime time && type == Timestamp.class) {
            return Timestamp.valueOf(time);
        }
        if (value instanceof LocalDateTime time && (WITHOUT_ZONE.contains(type) || type == Time.class)) {
            // The JVM's zone would move a time that its clocks skip.
            return as(time.atZone(ZoneOffset.UTC), type);
        }
        return value.getClass() == type ? value : convertByZone(value, type);
    }

    private static Object convertByZone(Object value, Class<?> type) {
        if (type == Instant.class && (value.equals(OffsetDateTime.MAX) || value.equals(LocalDateTime.MAX))) {
            return Instant.MAX;
        }
        if (type == Instant.class && (value.equals(OffsetDateTime.MIN) || value.equals(LocalDateTime.MIN))) {
            return Instant.MIN;
        }
        return as(zoned(value), type);
    }

    private static Object as(ZonedDateTime time, Class<?> type) {
        if (type == Instant.class) {
            return time.toInstant();
        }
        if (type == OffsetDateTime.class) {
            return time.toOffsetDateTime();
        }
        if (type == LocalDateTime.class) {
            return time.toLocalDateTime();
        }
        if (type == LocalDate.class) {
            return time.toLocalDate();
        }
        if (type == LocalTime.class) {
            return time.toLocalTime();
        }
        if (type == OffsetTime.class) {
            return time.toOffsetDateTime().toOffsetTime();
        }
        if (type == Time.class) {
            return convert(time.toLocalTime(), type);
        }
        if (type == Timestamp.class) {
            return Timestamp.from(time.toInstant());
        }
        if (type == java.sql.Date.class) {
            return java.sql.Date.valueOf(time.toLocalDate());
        }
        return type == Date.class ? Date.from(time.toInstant()) : time;
    }

    private static ZonedDateTime zoned(Object value) {
        ZoneId local = ZoneId.systemDefault();
        if (value instanceof String text) {
            return parse(text.strip());
        }
        if (value instanceof Number number) {
            // Drivers turn a local date or time into a number in the JVM's zone; this is the way back.
            return instant(number).atZone(local);
        }
        if (value instanceof LocalDateTime time) {
            return time.atZone(local);
        }
        if (value instanceof LocalDate date) {
            return date.atStartOfDay(local);
        }
        if (value instanceof java.sql.Date date) {
            return zoned(date.toLocalDate());
        }
        if (value instanceof Timestamp time) {
            return time.toInstant().atZone(local);
        }
        if (value instanceof Instant instant) {
            return instant.atZone(ZoneOffset.UTC);
        }
        if (value instanceof TemporalAccessor time) {
            return ZonedDateTime.from(time);
        }
        throw new DateTimeException("not a time");
    }

    private static ZonedDateTime parse(String text) {
        if (text.matches("-?\\d+")) {
            return zoned(Long.valueOf(text));
        }
        TemporalAccessor parsed = TEXT.parse(text);
        LocalTime time = parsed.query(TemporalQueries.localTime());
        ZoneOffset offset = parsed.query(TemporalQueries.offset());
        ZonedDateTime written = ZonedDateTime.of(
                LocalDate.from(parsed),
                time == null ? LocalTime.MIDNIGHT : time,
                offset == null ? ZoneOffset.UTC : offset);
        return written.withZoneSameInstant(
                Objects.requireNonNullElse(parsed.query(TemporalQueries.zoneId()), written.getZone()));
    }

    private static Instant instant(Number number) {
        double value = number.doubleValue();
        if (!Double.isFinite(value)) {
            throw new DateTimeException("not a time");
        }
        if (number instanceof Double && value > 0 && value <= LARGEST_JULIAN_DAY) {
            return Instant.ofEpochMilli(Math.round((value - JULIAN_EPOCH) * 86_400_000));
        }
        return Instant.ofEpochMilli(Math.abs(value) < SMALLEST_MILLIS ? Math.round(value * 1000) : number.longValue());
    }
}

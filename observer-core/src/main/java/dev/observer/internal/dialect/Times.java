package dev.observer.internal.dialect;

import java.sql.Time;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Recognises times among the values that users pass. */
public final class Times {

    private static final Pattern LOCAL = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([ T]\\d\\d:[\\d:.]+)?");

    private Times() {}

    /** The moment that a value names, or null if it is anything else, such as a time without a zone. */
    public static @Nullable Instant instant(@Nullable Object value) {
        if (value instanceof Instant || value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
            return Instant.from((TemporalAccessor) value);
        }
        return value instanceof Date date && !(date instanceof java.sql.Date) && !(date instanceof Time)
                ? date.toInstant()
                : null;
    }

    /** The same, but a time without a zone is taken to be in the JVM's. */
    public static @Nullable Instant instantInJvmZone(@Nullable Object value) {
        return value instanceof LocalDateTime time
                ? time.atZone(ZoneId.systemDefault()).toInstant()
                : instant(value);
    }

    /** A LocalDateTime, or text that spells one without an offset. Null for anything else. */
    public static @Nullable LocalDateTime local(Object value) {
        if (value instanceof String text && LOCAL.matcher(text).matches()) {
            return text.indexOf(':') < 0
                    ? LocalDate.parse(text).atStartOfDay()
                    : LocalDateTime.parse(text.replace(' ', 'T'));
        }
        return value instanceof LocalDateTime time ? time : null;
    }

    /** Refuses a column that is too small for epoch milliseconds. */
    public static InvalidDataAccessApiUsageException tooSmall(Column column) {
        return new InvalidDataAccessApiUsageException("Column \"" + column.name() + "\" is of type " + column.type()
                + ", which can hold neither a time nor epoch milliseconds. Make it a timestamp or a bigint.");
    }
}

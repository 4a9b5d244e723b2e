package dev.observer.internal.hibernate;

import dev.observer.internal.binding.RowValues;
import dev.observer.internal.binding.TimeReader;
import java.io.Serializable;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Set;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * A column in which Hibernate keeps the clock time of a zone.
 *
 * @param zone null where Hibernate leaves it to the driver, which may have one of its own
 * @param property the type of time that the entity has
 * @param sendsLocalTimes as for {@link ValueResultSet}
 */
record ZonedColumn(String name, @Nullable TimeZone zone, Class<?> property, boolean sendsLocalTimes)
        implements Serializable {

    private static final Set<Class<?>> MOMENTS =
            Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class, Timestamp.class, Date.class);

    /** A local time stays as it is stored, unless the entity has one too. */
    Object read(Object stored, Class<?> wanted, TimeReader connection) {
        RowValues row = new RowValues(new String[] {name}, new Object[] {stored}, connection);
        ValueResultSet value = new ValueResultSet(row, 0, sendsLocalTimes);
        Calendar calendar = zone == null ? null : new GregorianCalendar(zone);
        if (wanted == property && wanted == LocalTime.class) {
            return new Timestamp(value.time(stored, calendar).getTime());
        }
        boolean mapped = wanted == property || (zone != null && MOMENTS.contains(wanted));
        if (!mapped || !value.isLocalTime() || isInfinite(stored)) {
            return connection.apply(stored, wanted);
        }
        Timestamp time = value.timestamp(stored, calendar);
        return wanted == OffsetDateTime.class || wanted == ZonedDateTime.class ? time.toInstant() : time;
    }

    private static boolean isInfinite(Object stored) {
        return stored.equals(LocalDateTime.MAX) || stored.equals(LocalDateTime.MIN);
    }
}

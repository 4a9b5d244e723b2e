package dev.observer.internal.mysql.value;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.dialect.Times;
import dev.observer.internal.mysql.driver.DriverZone;
import dev.observer.internal.mysql.driver.JdbcDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.GregorianCalendar;

/**
 * Reads times as one of the application's connections does. That takes two steps, whose zones often differ: the server
 * shows a TIMESTAMP in the session's zone, and the driver takes what it is shown to be in a zone of its own.
 */
public final class MysqlTimes implements TimeReader {

    private static final long serialVersionUID = 1L;
    private static final int FIRST_YEAR = 1901;
    private static final int LAST_YEAR = 2155;

    private final SessionZone session;
    private final DriverZone driver;

    public MysqlTimes(Connection connection) throws SQLException {
        this.session = new SessionZone(connection);
        this.driver = JdbcDriver.of(connection).zone(connection);
    }

    @Override
    public Object apply(Object stored, Class<?> wanted) {
        if (stored instanceof Integer year && year >= FIRST_YEAR && year <= LAST_YEAR) {
            return LocalDate.of(year, 1, 1);
        }
        if (stored instanceof LocalDate date && goesByCalendar(wanted)) {
            return Timestamp.valueOf(date.atStartOfDay());
        }
        LocalDateTime shown = stored instanceof OffsetDateTime time ? session.shown(time) : Times.local(stored);
        if (shown == null) {
            return stored;
        }
        if (goesByCalendar(wanted)) {
            return stored instanceof String && driver.mariadbs() ? Timestamp.valueOf(shown) : timestamp(shown);
        }
        if (!driver.mariadbs()) {
            return hasOffset(wanted) ? zoned(shown) : shown;
        }
        return stored instanceof String && !hasOffset(wanted)
                ? inJvmZone(shown).toLocalDateTime()
                : asMariadbsDriver(shown, wanted);
    }

    /** MySQL's driver does not know Instant, so applications get theirs from a Timestamp. */
    private boolean goesByCalendar(Class<?> wanted) {
        return wanted == Timestamp.class || wanted == Date.class || (wanted == Instant.class && !driver.mariadbs());
    }

    private Object asMariadbsDriver(LocalDateTime shown, Class<?> wanted) {
        if (wanted == Time.class || wanted == java.sql.Date.class) {
            return timestamp(wanted == Time.class ? shown.with(LocalDate.EPOCH) : shown);
        }
        ZonedDateTime moved = inJvmZone(shown);
        if (hasOffset(wanted)) {
            return moved;
        }
        return driver.movesLocalTimes() && (wanted == LocalDateTime.class || wanted == Instant.class)
                ? moved.toLocalDateTime()
                : shown;
    }

    private static boolean hasOffset(Class<?> type) {
        return type == OffsetDateTime.class || type == ZonedDateTime.class || type == OffsetTime.class;
    }

    private ZonedDateTime inJvmZone(LocalDateTime shown) {
        return zoned(shown).withZoneSameInstant(ZoneId.systemDefault());
    }

    private ZonedDateTime zoned(LocalDateTime shown) {
        return shown.atZone(driver.get().toZoneId());
    }

    // The drivers use a calendar, which differs from java.time in the hour that clocks repeat, and before 1900.
    private Timestamp timestamp(LocalDateTime shown) {
        GregorianCalendar calendar = new GregorianCalendar(driver.get());
        calendar.clear();
        calendar.set(
                shown.getYear(),
                shown.getMonthValue() - 1,
                shown.getDayOfMonth(),
                shown.getHour(),
                shown.getMinute(),
                shown.getSecond());
        Timestamp time = new Timestamp(calendar.getTimeInMillis());
        time.setNanos(shown.getNano());
        return time;
    }
}

package dev.observer.internal.sqlite.driver;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.config.Settings;
import dev.observer.internal.config.Timestamps;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.text.ParsePosition;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.util.Date;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig.DateClass;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteConnectionConfig;
import org.sqlite.date.FastDateFormat;

/**
 * Reads back what the driver makes of a time, since SQLite has no type for one.
 *
 * @param dateClass the connection's {@code date_class}
 * @param unitMillis its {@code date_precision}, as 1 or 1000
 * @param pattern its {@code date_string_format}
 * @param helperWritesSeconds whether the repository helper writes epoch seconds, whatever the connection does
 */
public record SqliteTimes(DateClass dateClass, long unitMillis, String pattern, boolean helperWritesSeconds)
        implements TimeReader {

    private static final Pattern WHOLE = Pattern.compile("-?\\d{1,18}");
    private static final Pattern DECIMAL = Pattern.compile("-?\\d+\\.\\d+");
    private static final Pattern ISO = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([ T]\\d\\d:.*)?|\\d\\d:\\d\\d(:[\\d.]+)?");
    private static final Pattern LOCAL_DATE_TIME = Pattern.compile("[+-]?\\d{4,}-\\d\\d-\\d\\dT\\d\\d:[\\d:.]+");

    private static final long DAY_MILLIS = 86_400_000;
    private static final double JULIAN_EPOCH = 2_440_587.5;

    // The years 1 to 9999, each with a day to spare for the zone.
    private static final double LAST_JULIAN_DAY = 5_373_485.5;
    private static final long FIRST_SECOND = -62_135_856_000L;
    private static final long LAST_SECOND = 253_402_387_200L;

    /** As seconds this reaches from 1653 to 2286, and as milliseconds only 116 days to either side of 1970. */
    private static final long LIKELY_SECONDS = 10_000_000_000L;

    public static SqliteTimes of(Connection connection, Settings settings) throws SQLException {
        SQLiteConnectionConfig config =
                connection.unwrap(SQLiteConnection.class).getConnectionConfig();
        return new SqliteTimes(
                config.getDateClass(),
                config.getDateMultiplier(),
                config.getDateStringFormat(),
                settings.timestamps().sqliteFormat() == Timestamps.Format.EPOCH_SECONDS);
    }

    @Override
    public Object apply(Object stored, Class<?> wanted) {
        // Also a number: a column's affinity makes one of the text of a pattern such as yyyyMMdd.
        Timestamp written = dateClass == DateClass.TEXT ? parse(stored.toString(), true) : null;
        if (written != null) {
            return written;
        }
        if (stored instanceof String text) {
            return text(text, wanted);
        }
        boolean timeOfDay = wanted == Time.class || wanted == LocalTime.class || wanted == OffsetTime.class;
        if (stored instanceof Double real) {
            return Double.isFinite(real) ? new Timestamp(realToMillis(real, timeOfDay)) : stored;
        }
        return stored instanceof Long whole ? new Timestamp(wholeToMillis(whole, timeOfDay)) : stored;
    }

    /** Whether this text is what the driver writes for a time, and so not UTC. */
    public boolean isLocalText(String text) {
        return dateClass == DateClass.TEXT && parse(text, true) != null;
    }

    /** The number that the connection's settings make of a time. */
    public Number number(Instant time) {
        if (dateClass == DateClass.REAL) {
            return (double) time.toEpochMilli() / DAY_MILLIS + JULIAN_EPOCH;
        }
        return time.toEpochMilli() / unitMillis;
    }

    private Object text(String text, Class<?> wanted) {
        // A TEXT column keeps the driver's numbers as text.
        if (WHOLE.matcher(text).matches()) {
            return apply(Long.valueOf(text), wanted);
        }
        if (DECIMAL.matcher(text).matches()) {
            return apply(Double.valueOf(text), wanted);
        }
        // The driver stores the toString() of a java.time value, whereas SQLite's own functions put a space for the T.
        if (LOCAL_DATE_TIME.matcher(text).matches()) {
            return LocalDateTime.parse(text);
        }
        Timestamp parsed = ISO.matcher(text).matches() ? null : parse(text, false);
        return parsed != null ? parsed : text;
    }

    // The driver's parser is lenient enough to take CURRENT_TIMESTAMP's text, or a 30th of February, for one of its
    // own.
    // The driver's own format class, which wrote the text, knows only Date.
    @SuppressWarnings("JavaUtilDate")
    private @Nullable Timestamp parse(String text, boolean exactly) {
        FastDateFormat format = FastDateFormat.getInstance(pattern, TimeZone.getDefault());
        ParsePosition position = new ParsePosition(0);
        Date time = format.parse(text, position);
        if (time == null || position.getIndex() < text.length()) {
            return null;
        }
        return exactly && !format.format(time).equals(text) ? null : new Timestamp(time.getTime());
    }

    private long wholeToMillis(long number, boolean timeOfDay) {
        // A column of numeric affinity keeps the Julian day of a noon as an integer.
        if (dateClass == DateClass.REAL && isJulianDay((double) number)) {
            return julianToMillis((double) number);
        }
        // The repository helper has a unit of its own, so a number that makes no sense in one unit is in the other.
        boolean seconds = unitMillis == 1000
                ? number >= FIRST_SECOND && number <= LAST_SECOND
                : helperWritesSeconds && looksLikeSeconds((double) number, timeOfDay);
        return seconds ? number * 1000 : number;
    }

    private long realToMillis(double number, boolean timeOfDay) {
        // A REAL column makes a Double of the driver's integers too.
        boolean mayBeDrivers = dateClass == DateClass.INTEGER && number == Math.rint(number);
        if (isJulianDay(number) && !(mayBeDrivers && timeOfDay && number * unitMillis % 1000 == 0)) {
            return julianToMillis(number);
        }
        if (mayBeDrivers && unitMillis == 1000) {
            return wholeToMillis((long) number, timeOfDay);
        }
        return Math.round(looksLikeSeconds(number, mayBeDrivers && timeOfDay) ? number * 1000 : number);
    }

    private static boolean looksLikeSeconds(double number, boolean timeOfDay) {
        return Math.abs(number) < LIKELY_SECONDS && !(timeOfDay && Math.abs(number) < 2 * DAY_MILLIS);
    }

    private static boolean isJulianDay(double number) {
        return number > 0 && number <= LAST_JULIAN_DAY;
    }

    private static long julianToMillis(double day) {
        return Math.round((day - JULIAN_EPOCH) * DAY_MILLIS);
    }

    /** What the driver stores for a {@link Timestamp}. */
    public Object stored(Instant time) {
        return dateClass == DateClass.TEXT
                ? FastDateFormat.getInstance(pattern, TimeZone.getDefault()).format(time.toEpochMilli())
                : number(time);
    }
}

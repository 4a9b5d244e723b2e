package dev.observer.internal.postgres.value;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.dialect.Times;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;

/** Reads times as the driver does, for which the session's zone makes no difference. */
public final class PostgresTimes implements TimeReader {

    private static final long serialVersionUID = 1L;

    @Override
    public Object apply(Object stored, Class<?> wanted) {
        if (stored instanceof OffsetDateTime time) {
            boolean asStored = wanted == OffsetDateTime.class
                    || wanted == ZonedDateTime.class
                    || wanted == OffsetTime.class
                    || isInfinite(time.toLocalDateTime());
            return asStored ? time : time.atZoneSameInstant(ZoneId.systemDefault());
        }
        if (stored instanceof LocalDate date && goesByTimestamp(date, wanted)) {
            return Timestamp.valueOf(date.atStartOfDay());
        }
        LocalDateTime local = Times.local(stored);
        return local == null ? stored : read(local, wanted);
    }

    private static Object read(LocalDateTime time, Class<?> wanted) {
        if (isInfinite(time)) {
            OffsetDateTime infinite = time.getYear() > 0 ? OffsetDateTime.MAX : OffsetDateTime.MIN;
            return wanted == OffsetDateTime.class ? infinite : time;
        }
        if (wanted == OffsetDateTime.class) {
            return time.atOffset(ZoneOffset.UTC);
        }
        return goesByTimestamp(time.toLocalDate(), wanted) ? Timestamp.valueOf(time) : time;
    }

    // A Timestamp differs from java.time in the hour that clocks repeat, and before 1900. It has no years BC.
    private static boolean goesByTimestamp(LocalDate date, Class<?> wanted) {
        return (wanted == Instant.class || wanted == Timestamp.class || wanted == Date.class)
                && date.getYear() > 0
                && !date.equals(LocalDate.MAX);
    }

    private static boolean isInfinite(LocalDateTime time) {
        return time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN);
    }
}

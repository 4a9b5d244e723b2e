package dev.observer.internal.mysql.value;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.springframework.util.Assert;

/** Reads dates and times. One that no calendar has, such as 0000-00-00, is given as the text that a query shows. */
final class Temporals {

    private static final int MOST_DIGITS = 6;
    private static final int[] MICROS_PER_UNIT = {1, 10_000, 100, 1};
    private static final int FRACTION_BITS = 24;

    private Temporals() {}

    /** A date and a time of day, as the server holds them. */
    record Parts(int year, int month, int day, int hour, int minute, int second, int micros) {

        static final Parts ZERO = new Parts(0, 0, 0, 0, 0, 0, 0);

        /** From the server's number, which has the microseconds in its lowest 24 bits. */
        static Parts unpack(long packed) {
            long whole = packed >>> FRACTION_BITS;
            int months = (int) (whole >>> 22);
            return new Parts(
                    months / 13,
                    months % 13,
                    (int) (whole >>> 17) & 31,
                    (int) (whole >>> 12) & 31,
                    (int) (whole >>> 6) & 63,
                    (int) whole & 63,
                    (int) packed & 0xffffff);
        }

        /** From a query's text, with or without the time. */
        static Parts parse(String text) {
            String full = text + "0000-00-00 00:00:00.000000".substring(text.length());
            return new Parts(
                    Integer.parseInt(full, 0, 4, 10),
                    Integer.parseInt(full, 5, 7, 10),
                    Integer.parseInt(full, 8, 10, 10),
                    Integer.parseInt(full, 11, 13, 10),
                    Integer.parseInt(full, 14, 16, 10),
                    Integer.parseInt(full, 17, 19, 10),
                    Integer.parseInt(full, 20, 26, 10));
        }

        boolean exists() {
            return month >= 1
                    && month <= 12
                    && day >= 1
                    && day <= Month.of(month).length(Year.isLeap(year));
        }

        LocalDateTime local() {
            return LocalDateTime.of(year, month, day, hour, minute, second, micros * 1000);
        }

        String dateText() {
            return String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day);
        }

        String text(int digits) {
            return dateText()
                    + String.format(Locale.ROOT, " %02d:%02d:%02d.%06d", hour, minute, second, micros)
                            .substring(0, digits == 0 ? 9 : 10 + digits);
        }
    }

    static Object date(Bytes in) {
        int packed = (int) in.unsigned(3);
        Parts parts = new Parts(packed >>> 9, (packed >>> 5) & 15, packed & 31, 0, 0, 0, 0);
        return parts.exists() ? parts.local().toLocalDate() : parts.dateText();
    }

    static Object dateTime(Bytes in, int digits) {
        long whole = in.bigEndian(5) - 0x8000000000L;
        Parts parts = Parts.unpack((whole << FRACTION_BITS) | micros(in, digits));
        return parts.exists() ? parts.local() : parts.text(digits);
    }

    static Object timestamp(Bytes in, int digits) {
        long seconds = in.bigEndian(4);
        long micros = micros(in, digits);
        return seconds == 0 && micros == 0
                ? Parts.ZERO.text(digits)
                : OffsetDateTime.ofInstant(Instant.ofEpochSecond(seconds, micros * 1000), ZoneOffset.UTC);
    }

    /** The whole and the fraction are one signed number, so a negative time's fraction is negated too. */
    static Duration time(Bytes in, int digits) {
        int bytes = fractionBytes(digits);
        long signed = in.bigEndian(3 + bytes) - (0x800000L << (8 * bytes));
        long size = Math.abs(signed);
        long micros = (size & ((1L << (8 * bytes)) - 1)) * MICROS_PER_UNIT[bytes];
        Duration time = unpackTime(((size >>> (8 * bytes)) << FRACTION_BITS) | micros);
        return signed < 0 ? time.negated() : time;
    }

    /** From the server's number for a time that is not negative. */
    static Duration unpackTime(long packed) {
        long whole = packed >>> FRACTION_BITS;
        return Duration.ofHours((whole >>> 12) & 1023)
                .plusMinutes((whole >>> 6) & 63)
                .plusSeconds(whole & 63)
                .plus(packed & 0xffffff, ChronoUnit.MICROS);
    }

    static Duration parseTime(String text) {
        Duration time = Duration.parse(text.replaceFirst("-?(\\d+):(\\d+):(.+)", "PT$1H$2M$3S"));
        return text.startsWith("-") ? time.negated() : time;
    }

    private static long micros(Bytes in, int digits) {
        int bytes = fractionBytes(digits);
        return in.bigEndian(bytes) * MICROS_PER_UNIT[bytes];
    }

    private static int fractionBytes(int digits) {
        Assert.isTrue(digits <= MOST_DIGITS, "not a number of digits");
        return (digits + 1) / 2;
    }
}

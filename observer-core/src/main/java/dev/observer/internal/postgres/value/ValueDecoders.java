package dev.observer.internal.postgres.value;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** Turns a value's text, as our trigger's pinned settings spell it, into the Java type that its column promises. */
final class ValueDecoders {

    private static final Map<String, Function<String, Object>> BY_TYPE = Map.ofEntries(
            Map.entry("bool", ValueDecoders::bool),
            Map.entry("int2", Integer::valueOf),
            Map.entry("int4", Integer::valueOf),
            Map.entry("int8", Long::valueOf),
            Map.entry("oid", Long::valueOf),
            Map.entry("float4", Float::valueOf),
            Map.entry("float8", Double::valueOf),
            Map.entry(
                    "numeric",
                    text -> Character.isDigit(text.charAt(text.length() - 1))
                            ? new BigDecimal(text)
                            : (Object) Double.valueOf(text)),
            Map.entry("bytea", text -> HexFormat.of().parseHex(text, 2, text.length())),
            Map.entry("uuid", UUID::fromString),
            Map.entry("date", text -> bounded(text, LocalDate.MIN, LocalDate.MAX, ValueDecoders::date)),
            Map.entry("time", text -> text.equals("24:00:00") ? LocalTime.MAX : LocalTime.parse(text)),
            Map.entry(
                    "timestamp", text -> bounded(text, LocalDateTime.MIN, LocalDateTime.MAX, ValueDecoders::timestamp)),
            Map.entry(
                    "timestamptz",
                    text -> bounded(
                            text,
                            OffsetDateTime.MIN,
                            OffsetDateTime.MAX,
                            finite -> timestamp(finite.replace("+00", "")).atOffset(ZoneOffset.UTC))));

    private ValueDecoders() {}

    /** The decoder for a type as a layout names it. What it cannot decode stays text. */
    static Function<String, Object> of(String type) {
        Function<String, Object> decoder;
        if (type.endsWith("]") && type.length() > 3) {
            Function<String, Object> element = of(type.substring(0, type.length() - 3));
            decoder = text -> RowTextParser.array(text, type.charAt(type.length() - 2), element);
        } else {
            decoder = BY_TYPE.getOrDefault(type, text -> text);
        }
        return text -> {
            try {
                return decoder.apply(text);
            } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException undecodable) {
                return text;
            }
        };
    }

    private static Object bool(String text) {
        return text.equals("t") || text.equals("f") ? text.equals("t") : text;
    }

    private static Object bounded(String text, Object min, Object max, Function<String, Object> finite) {
        return text.equals("infinity") ? max : text.equals("-infinity") ? min : finite.apply(text);
    }

    // A year may have more than four digits, and the year before 1 is 1 BC.
    private static LocalDate date(String text) {
        int dash = text.indexOf('-');
        int year = Integer.parseInt(text, 0, dash, 10);
        return LocalDate.of(
                text.endsWith(" BC") ? 1 - year : year,
                Integer.parseInt(text, dash + 1, dash + 3, 10),
                Integer.parseInt(text, dash + 4, dash + 6, 10));
    }

    private static LocalDateTime timestamp(String text) {
        return date(text)
                .atTime(LocalTime.parse(
                        text.substring(text.indexOf(' ') + 1, text.length() - (text.endsWith(" BC") ? 3 : 0))));
    }
}

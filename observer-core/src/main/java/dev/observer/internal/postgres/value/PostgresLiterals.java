package dev.observer.internal.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.observer.Row;
import dev.observer.internal.dialect.JsonText;
import dev.observer.internal.schema.RowFactory;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spells an event's value, from either database, as text that a column of the given type reads. */
public final class PostgresLiterals {
    private static final Set<String> WHOLE = Set.of("int2", "int4", "int8", "bool");

    private static final Map<String, Class<? extends Temporal>> TIMES = Map.of(
            "timestamptz", OffsetDateTime.class,
            "timestamp", LocalDateTime.class,
            "date", LocalDate.class,
            "time", LocalTime.class,
            "timetz", OffsetTime.class);

    private static final Pattern BASIC_DATE = Pattern.compile("\\d{4}(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])");

    private PostgresLiterals() {}

    public static String of(String type, Object value, RowFactory source) {
        // 20240229 is a date to PostgreSQL, and the number that SQLite's driver makes of a date never looks like one.
        if (type.equals("date")
                && value instanceof String text
                && BASIC_DATE.matcher(text).matches()) {
            return text;
        }
        Class<? extends Temporal> timeType = TIMES.get(type);
        if (timeType != null && (value instanceof Number || source.readsAsTime(value))) {
            Temporal time = requireNonNull(source.of(Map.of("value", value)).get("value", timeType));
            return time(time instanceof OffsetDateTime zoned ? zoned.withOffsetSameInstant(ZoneOffset.UTC) : time);
        }
        if (value instanceof List<?> list) {
            return type.startsWith("json") ? JsonText.of(list) : PostgresValues.text(spelt(list));
        }
        if (value instanceof byte[] bytes && !type.equals("bytea")) {
            return type.equals("uuid") ? as(UUID.class, value).toString() : utf8(bytes);
        }
        if (value instanceof Number number) {
            return number(type, number);
        }
        if (value instanceof Boolean flag && !type.equals("text") && !type.startsWith("json")) {
            return flag ? "1" : "0";
        }
        if (value instanceof Temporal time) {
            return type.equals("int8") ? String.valueOf(as(Instant.class, time).toEpochMilli()) : time(time);
        }
        return PostgresValues.text(value instanceof String text && type.equals("bytea") ? text.getBytes(UTF_8) : value);
    }

    private static List<@Nullable Object> spelt(List<?> list) {
        return list.stream()
                .<@Nullable Object>map(element -> element instanceof List<?> inner
                        ? spelt(inner)
                        : element instanceof Temporal time ? time(time) : element)
                .toList();
    }

    private static String number(String type, Number number) {
        return switch (type) {
            case "bytea" -> PostgresValues.text(number.toString().getBytes(UTF_8));
            default ->
                WHOLE.contains(type) && !(number instanceof Long)
                        ? as(Long.class, number).toString()
                        : number instanceof BigDecimal exact ? exact.toPlainString() : number.toString();
        };
    }

    private static String time(Temporal time) {
        if (time instanceof OffsetTime) {
            return time.toString();
        }
        if (time instanceof LocalTime clock) {
            return clock.equals(LocalTime.MAX) ? "24:00:00" : clock.toString();
        }
        LocalDate date = LocalDate.from(time);
        if (date.equals(LocalDate.MAX) || date.equals(LocalDate.MIN)) {
            return date.equals(LocalDate.MAX) ? "infinity" : "-infinity";
        }
        return String.format(
                        Locale.ROOT,
                        "%04d-%02d-%02d",
                        date.get(ChronoField.YEAR_OF_ERA),
                        date.getMonthValue(),
                        date.getDayOfMonth())
                + (time instanceof LocalDate ? "" : " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time))
                + (time instanceof OffsetDateTime ? "+00" : "")
                + (date.getYear() < 1 ? " BC" : "");
    }

    private static String utf8(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException notText) {
            throw new IllegalArgumentException("The bytes are not text", notText);
        }
    }

    private static <T> T as(Class<T> type, Object value) {
        return requireNonNull(Row.of(Map.of("value", value)).get("value", type));
    }
}

package dev.observer.internal.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.observer.Row;
import dev.observer.internal.dialect.JsonText;
import dev.observer.internal.schema.BoundedArray;
import dev.observer.internal.schema.RowFactory;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.DateTimeException;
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
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.regex.Pattern;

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

    private static final Pattern JSON_ARRAY = Pattern.compile("\\s*\\[(?!-?\\d+:)");
    private static final Pattern WITH_OFFSET = Pattern.compile(":[\\d.]+ ?([Zz]|[+-]\\d)");

    private PostgresLiterals() {}

    /** An array's type is that of its elements, followed by their delimiter in brackets. */
    public static String of(String type, Object value, RowFactory source) {
        if (value instanceof byte[] bytes && !type.equals("bytea")) {
            return type.equals("uuid") && bytes.length == 16
                    ? as(UUID.class, value).toString()
                    : of(type, utf8(bytes), source);
        }
        if (value instanceof String text) {
            return text(type, text, source);
        }
        if (value instanceof List<?> list) {
            return list(type, list, source);
        }
        if (value instanceof Number number) {
            return TIMES.containsKey(type) ? numberAsTime(type, number, source) : number(type, number);
        }
        if (value instanceof Boolean flag && !type.equals("text") && !type.startsWith("json")) {
            return flag ? "1" : "0";
        }
        if (value instanceof Temporal time) {
            return type.equals("int8") ? String.valueOf(as(Instant.class, time).toEpochMilli()) : time(time);
        }
        return PostgresValues.text(value);
    }

    /** Spells a value that came from a column of PostgreSQL's, and is no array, for that column. */
    public static String own(Object value) {
        return value instanceof Temporal time
                ? time(time)
                : value instanceof byte[] ? PostgresValues.text(value) : value.toString();
    }

    // A SQLite DATE column keeps the text 20240229 as a number.
    private static String numberAsTime(String type, Number number, RowFactory source) {
        return type.equals("date") && BASIC_DATE.matcher(number.toString()).matches()
                ? number.toString()
                : time(read(requireNonNull(TIMES.get(type)), number, source));
    }

    private static String list(String type, List<?> list, RowFactory source) {
        return type.equals("json") || type.equals("jsonb")
                ? JsonText.of(list)
                : array(type.endsWith("]") ? type : "text[,]", list, source, false);
    }

    private static String text(String type, String text, RowFactory source) {
        if (type.endsWith("]") && JSON_ARRAY.matcher(text).lookingAt()) {
            return array(type, JsonArrays.parse(text), source, true);
        }
        Class<? extends Temporal> timeType = TIMES.get(type);
        if (timeType == null) {
            return type.equals("bytea")
                    ? PostgresValues.text(text.getBytes(UTF_8))
                    : UnconvertedTexts.checked(type, text);
        }
        try {
            // 20240229 is a date to PostgreSQL, and the number that SQLite's driver makes of a date never looks like
            // one.
            if (BASIC_DATE.matcher(text).matches() && (type.equals("date") || !source.readsAsTime(text))) {
                return text;
            }
            boolean losesOffset = (timeType == LocalDateTime.class || timeType == LocalTime.class)
                    && WITH_OFFSET.matcher(text).find();
            return time(losesOffset ? inUtc(timeType, text, source) : read(timeType, text, source));
        } catch (IllegalArgumentException | DateTimeException unknownToEvents) {
            // The server knows more spellings, such as "infinity".
            return UnconvertedTexts.checked(type, text);
        }
    }

    private static Temporal inUtc(Class<? extends Temporal> type, String text, RowFactory source) {
        return type == LocalTime.class
                ? OffsetTime.from(read(OffsetTime.class, text, source))
                        .withOffsetSameInstant(ZoneOffset.UTC)
                        .toLocalTime()
                : LocalDateTime.from(read(OffsetDateTime.class, text, source));
    }

    /** As an event's row would give it. */
    private static Temporal read(Class<? extends Temporal> type, Object value, RowFactory source) {
        Temporal time = requireNonNull(source.of(Map.of("value", value)).get("value", type));
        return time instanceof OffsetDateTime zoned ? zoned.withOffsetSameInstant(ZoneOffset.UTC) : time;
    }

    private static String array(String type, List<?> elements, RowFactory source, boolean fromJson) {
        String elementType = type.substring(0, type.length() - 3);
        StringJoiner text = new StringJoiner(type.substring(type.length() - 2, type.length() - 1), "{", "}");
        for (Object element : elements) {
            if (element == null) {
                text.add("NULL");
            } else if (element instanceof List<?> inner && !elementType.endsWith("]")) {
                text.add(array(type, inner, source, fromJson));
            } else if (element instanceof byte[] bytes) {
                text.add(PostgresValues.element(bytes));
            } else if (fromJson && elementType.equals("bytea")) {
                text.add(PostgresValues.element(Base64.getDecoder().decode(element.toString())));
            } else {
                text.add(PostgresValues.element(of(elementType, BoundedArray.orText(element), source)));
            }
        }
        return text.toString();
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

package dev.observer.internal.mysql.value;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.binding.BytesWithText;
import dev.observer.internal.jdbc.Fragment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One column of a key's index. It spells the values of events so that the server compares them as that index does.
 *
 * @param quoted its name as SQL
 * @param collation null for a type that has none
 */
public record KeyColumn(
        String quoted, QueriedType type, @Nullable String collation, boolean descending) {

    /** Those whose text comes back from Java as the same bytes. */
    private static final Pattern REVERSIBLE_CHARSETS =
            Pattern.compile("binary|utf.*|ucs2|ascii|latin[1257]|cp125.|cp8..|koi8.");

    private static final Pattern ORDERED_TYPES = Pattern.compile(
            ".*int|decimal|float|double|bit|year|date|time|datetime|timestamp|(var)?char|(var)?binary|uuid|inet[46]");

    /** The catalog escapes some characters of a label, and shows others as a question mark. */
    private static final Pattern PLAIN_ENUM = Pattern.compile("enum\\('[^'\\\\?]*+'(,'[^'\\\\?]*+')*+\\)");

    private static final DateTimeFormatter DATE_TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    public boolean isComparable() {
        return PLAIN_ENUM.matcher(type.definition()).matches()
                || (ORDERED_TYPES.matcher(type.name()).matches()
                        && (type.charset() == null
                                || REVERSIBLE_CHARSETS.matcher(type.charset()).matches()));
    }

    /** What decides its order. The widths of integers and of text do not. */
    public String signature() {
        return quoted + " " + (isEnum() ? type.definition() : type.name().replaceFirst(".*int$", "int"))
                + (collation == null ? "" : " " + collation) + (descending ? " DESC" : "");
    }

    public Fragment isAt(Object value) {
        return Fragment.of(quoted, " = ", compared(value));
    }

    public Fragment isAfter(Object value) {
        if (isEnum()) {
            // The index is searched for an enum only by equality.
            int at = number(value);
            String later = IntStream.rangeClosed(0, labels().size())
                    .filter(number -> descending ? number < at : number > at)
                    .mapToObj(number -> quoted + " = " + number + " OR ")
                    .collect(joining());
            return Fragment.of("(", later, "FALSE)");
        }
        return Fragment.of(quoted, descending ? " < " : " > ", compared(value));
    }

    /** The value as an expression that sorts as the column would, with no column beside it to take a type from. */
    public Fragment sorted(Object value) {
        if (value instanceof Duration time) {
            return Fragment.value(time.toNanos());
        }
        return isDate() ? Fragment.of("CAST(", compared(value), " AS BINARY)") : compared(value);
    }

    public Fragment compared(Object value) {
        if (isEnum()) {
            return Fragment.value(number(value));
        }
        if (isDate() || value instanceof Duration) {
            return Fragment.value(timeText(value));
        }
        if (value instanceof String) {
            return Fragment.of(
                    "CONVERT(",
                    Fragment.value(value),
                    " USING ",
                    String.valueOf(type.charset()),
                    ") COLLATE ",
                    String.valueOf(collation));
        }
        if (value instanceof BytesWithText typed) {
            return Fragment.of("CAST(", Fragment.value(typed.text()), " AS ", type.name(), ")");
        }
        if (value instanceof Float || value instanceof Double) {
            return Fragment.of("CAST(", Fragment.value(Double.toString(((Number) value).doubleValue())), " AS DOUBLE)");
        }
        if (value instanceof byte[] bytes) {
            return type.name().equals("bit")
                    ? Fragment.value(new BigDecimal(new BigInteger(1, bytes)))
                    : Fragment.of("CAST(", Fragment.value(bytes), " AS BINARY)");
        }
        return Fragment.value(
                value instanceof Boolean bit ? new BigDecimal(bit ? 1 : 0) : new BigDecimal(value.toString()));
    }

    /** A date's text sorts as the date does, also that of one which no calendar has. */
    private static String timeText(Object value) {
        if (value instanceof Duration time) {
            Duration size = time.abs();
            return String.format(
                    Locale.ROOT,
                    "%s%d:%02d:%02d.%06d",
                    time.isNegative() ? "-" : "",
                    size.toHours(),
                    size.toMinutesPart(),
                    size.toSecondsPart(),
                    size.toNanosPart() / 1000);
        }
        return value instanceof Temporal time && time.isSupported(ChronoField.HOUR_OF_DAY)
                ? DATE_TIME.format(time)
                : value.toString();
    }

    private boolean isDate() {
        return type.name().startsWith("date") || type.name().equals("timestamp");
    }

    private boolean isEnum() {
        return type.name().equals("enum");
    }

    private int number(Object label) {
        return labels().indexOf(label.toString()) + 1;
    }

    private List<String> labels() {
        String definition = type.definition();
        return List.of(definition
                .substring("enum('".length(), definition.length() - "')".length())
                .split("','", -1));
    }
}

package dev.observer.internal.delivery;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes the values of a key equal that its database may find equal. It errs towards equal, which only costs parallelism,
 * since neither the column's type nor its collation is known.
 */
final class KeyEquality {

    /** Accents, and what collations ignore. MySQL's older ones tell no characters apart that need two chars. */
    private static final Pattern IGNORED = Pattern.compile("[\\p{M}\\p{Cf}\\p{Cc}\\x{10000}-\\x{10FFFF}\\uFFFD]");

    /** Letters that collations count as others, though Unicode does not decompose them. */
    private static final Map<String, String> LETTERS =
            Map.of("Æ", "AE", "Œ", "OE", "Ø", "O", "Ł", "L", "Đ", "D", "Ð", "D", "Ħ", "H");

    /** As PostgreSQL spells one for Observer, in capitals. */
    private static final Pattern INTERVAL = Pattern.compile("(?:([+-]?\\d{1,10}) YEARS? ?)?(?:([+-]?\\d{1,2}) MONS? ?)?"
            + "(?:([+-]?\\d{1,10}) DAYS? ?)?(?:([+-]?)(\\d{2,10}):(\\d\\d):(\\d\\d(?:\\.\\d{1,6})?))?");

    private static final Pattern ZEROS_AFTER_POINT = Pattern.compile("(?<=\\d)\\.0++(?!\\d)|(\\.\\d*?[1-9])0++(?!\\d)");

    /** What ICU's collations ignore under {@code ka-shifted}. */
    private static final Pattern PUNCTUATION = Pattern.compile("[\\p{P}\\p{Z}]");

    private KeyEquality() {}

    static Object coarse(@Nullable Object value) {
        if (value instanceof String text) {
            String plain = IGNORED.matcher(Normalizer.normalize(text, Normalizer.Form.NFKD))
                    .replaceAll("")
                    .stripTrailing()
                    .toUpperCase(Locale.ROOT);
            Matcher interval = INTERVAL.matcher(plain);
            return interval.matches() && !plain.isEmpty() ? seconds(interval) : collated(plain);
        }
        if (value instanceof List<?> elements) {
            return elements.stream().map(KeyEquality::coarse).toList();
        }
        // So that -0.0 is 0.0, and on SQLite 1.0 is 1.
        if ((value instanceof Double || value instanceof Float) && Double.isFinite(((Number) value).doubleValue())) {
            return Ordering.key(new BigDecimal(((Number) value).doubleValue()));
        }
        return Ordering.key(value);
    }

    private static String collated(String capitals) {
        String plain = capitals;
        for (Map.Entry<String, String> letter : LETTERS.entrySet()) {
            plain = plain.replace(letter.getKey(), letter.getValue());
        }
        // In JSON and in ranges, 1.50 is 1.5.
        plain = ZEROS_AFTER_POINT.matcher(plain).replaceAll("$1");
        // One collation has ß as ss, and another as s.
        return PUNCTUATION.matcher(plain).replaceAll("").replaceAll("S{2,}", "S");
    }

    /** PostgreSQL compares intervals by months of 30 days. */
    private static Object seconds(Matcher interval) {
        long days = (part(interval, 1) * 12 + part(interval, 2)) * 30 + part(interval, 3);
        BigDecimal time = interval.group(7) == null
                ? BigDecimal.ZERO
                : new BigDecimal(interval.group(7))
                        .add(BigDecimal.valueOf(part(interval, 5) * 3600 + part(interval, 6) * 60));
        return Ordering.key(
                BigDecimal.valueOf(days * 86_400).add("-".equals(interval.group(4)) ? time.negate() : time));
    }

    private static long part(Matcher interval, int group) {
        return interval.group(group) == null ? 0 : Long.parseLong(interval.group(group));
    }
}

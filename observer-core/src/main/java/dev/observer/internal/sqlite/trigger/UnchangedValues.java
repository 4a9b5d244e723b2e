package dev.observer.internal.sqlite.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Table;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Logs a marker in place of the second copy of a text or blob that an update has left alone. Only for TEMP triggers. */
final class UnchangedValues {

    /** Random, and stored nowhere, so that no application has this value. */
    private static final byte[] MARKER = new byte[16];

    /** Other columns can hold large values too, but seldom do, and the comparison would cost every update. */
    private static final Pattern ROOMY_TYPE =
            Pattern.compile("|any|[^(]*(text|lob|json|xml|char|binary)[^(]*|.*\\(\\s*\\d{4,}\\s*\\)");

    /** The types with TEXT affinity. */
    private static final Pattern WITHOUT_NUMBERS = Pattern.compile("(?!.*int).*(char|clob|text).*");

    static {
        new SecureRandom().nextBytes(MARKER);
    }

    private UnchangedValues() {}

    /** What an update's trigger logs as the column's new value. */
    static String newValue(Table.Column column) {
        String type = SqlText.fold(column.type());
        String name = SqlText.quote(column.name());
        if (column.keyPosition() > 0 || !ROOMY_TYPE.matcher(type).matches()) {
            return "NEW." + name;
        }
        // Numbers can be equal and yet differ, as 1 and 1.0 do. Only text and blobs sort from the empty text on.
        String unchanged = WITHOUT_NUMBERS.matcher(type).matches()
                ? "NEW.%1$s WHEN OLD.%1$s COLLATE BINARY"
                : "WHEN NEW.%1$s=OLD.%1$s COLLATE BINARY AND NEW.%1$s>='' COLLATE BINARY";
        return "CASE " + unchanged.formatted(name) + " THEN x'" + HexFormat.of().formatHex(MARKER) + "' ELSE NEW."
                + name + " END";
    }

    /** Puts the old values in place of the markers. */
    static void restore(@Nullable Object[] before, @Nullable Object[] after) {
        for (int i = 0; i < after.length; i++) {
            if (isMarker(after[i])) {
                after[i] = before[i];
            }
        }
    }

    /** The bytes that {@link #restore} will add. */
    static long omittedBytes(@Nullable Object[] before, @Nullable Object[] after) {
        long bytes = 0;
        for (int i = 0; i < after.length; i++) {
            if (isMarker(after[i])) {
                bytes += before[i] instanceof byte[] blob
                        ? blob.length
                        : String.valueOf(before[i]).getBytes(UTF_8).length;
            }
        }
        return bytes;
    }

    private static boolean isMarker(@Nullable Object value) {
        return value instanceof byte[] bytes && Arrays.equals(bytes, MARKER);
    }
}

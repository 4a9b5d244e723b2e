package dev.observer.internal.mysql.value;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A column's type as the catalog describes it. It reads a query's values as {@link LoggedType} reads the log's. Most come as bytes, since the drivers disagree about objects. The session's time zone must be UTC.
 *
 * @param name such as {@code int}
 * @param definition such as {@code int(10) unsigned}
 * @param charset null for a type that has none
 */
public record QueriedType(
        String name, String definition, @Nullable String charset) {

    /** Why its values cannot be read from the log, or null if they can. */
    public @Nullable String obstacle() {
        if (definition.contains("COMPRESSED")) {
            return "is compressed";
        }
        if (definition.contains("mariadb-5.3") || definition.contains("5.5 binary format")) {
            return "has an old format of times, which ALTER TABLE ... FORCE replaces";
        }
        return isText() && CharacterSet.named(requireNonNull(charset)) == null
                ? "has the character set " + charset
                : null;
    }

    /** What to select for the column, which is given as SQL. */
    public String select(String column) {
        if (isReal()) {
            // A query would round a FLOAT to six digits, and a cast to bytes a DOUBLE to 22 characters.
            return "CAST(" + column + " AS DOUBLE)";
        }
        // A cast gives NULL for what is longer than a packet.
        boolean asStored = name.endsWith("blob")
                || (name.endsWith("text") && String.valueOf(charset).startsWith("utf8"));
        return asStored ? column : "CAST(" + column + " AS BINARY)";
    }

    /** Reads one value of a row. */
    public interface Reader {
        @Nullable
        Object read(ResultSet row, int index) throws SQLException;
    }

    public Reader reader() {
        if (isReal()) {
            return (row, index) -> {
                double value = row.getDouble(index);
                if (row.wasNull()) {
                    return null;
                }
                return name.equals("float") ? (Object) Float.valueOf((float) value) : Double.valueOf(value);
            };
        }
        Function<byte[], Object> decoder = decoder();
        return (row, index) -> {
            byte[] bytes = row.getBytes(index);
            return bytes == null ? null : decoder.apply(bytes);
        };
    }

    private boolean isReal() {
        return name.equals("float") || name.equals("double");
    }

    private Function<byte[], Object> decoder() {
        if (isText() || name.equals("json") || name.equals("enum") || name.equals("set")) {
            CharacterSet text =
                    isText() ? requireNonNull(CharacterSet.named(requireNonNull(charset))) : CharacterSet.UTF8;
            return bytes -> text.read(new Bytes(bytes), bytes.length);
        }
        if (definition.equals("bit(1)")) {
            return bytes -> bytes[0] != 0;
        }
        Function<String, Object> parser = parser();
        return parser == null
                ? bytes -> MariadbTypes.withText(name, bytes)
                : bytes -> parser.apply(new String(bytes, StandardCharsets.US_ASCII));
    }

    private @Nullable Function<String, Object> parser() {
        boolean unsigned = definition.contains("unsigned");
        return switch (name) {
            case "tinyint", "smallint", "mediumint", "year" -> Integer::valueOf;
            case "int" -> unsigned ? Long::valueOf : Integer::valueOf;
            case "bigint" -> unsigned ? BigInteger::new : Long::valueOf;
            case "decimal" -> BigDecimal::new;

            case "time" -> Temporals::parseTime;
            case "date" -> time(LocalDateTime::toLocalDate);
            case "datetime" -> time(local -> local);
            case "timestamp" -> time(local -> local.atOffset(ZoneOffset.UTC));
            default -> null;
        };
    }

    private static Function<String, Object> time(Function<LocalDateTime, Object> as) {
        return text -> {
            Temporals.Parts parts = Temporals.Parts.parse(text);
            return parts.exists() ? as.apply(parts.local()) : text;
        };
    }

    private boolean isText() {
        return charset != null && !charset.equals(CharacterSet.BINARY);
    }
}

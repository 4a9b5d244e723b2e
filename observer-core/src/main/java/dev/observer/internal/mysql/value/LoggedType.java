package dev.observer.internal.mysql.value;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A column's type as the binary log describes it.
 *
 * @param code the server's number for it, with ENUM and SET told from CHAR
 * @param size a length in bytes or bits, the bytes of a length, a precision, or the digits of a second
 * @param scale of a DECIMAL
 */
public record LoggedType(int code, int size, int scale) {

    static final int TINY = 1;
    static final int SHORT = 2;
    static final int INT = 3;
    static final int FLOAT = 4;
    static final int DOUBLE = 5;
    static final int OLD_TIMESTAMP = 7;
    static final int BIGINT = 8;
    static final int MEDIUM = 9;
    static final int DATE = 10;
    static final int OLD_TIME = 11;
    static final int OLD_DATETIME = 12;
    static final int YEAR = 13;
    static final int VARCHAR = 15;
    static final int BIT = 16;
    static final int TIMESTAMP = 17;
    static final int DATETIME = 18;
    static final int TIME = 19;
    static final int VECTOR = 242;
    static final int JSON = 245;
    static final int DECIMAL = 246;
    static final int ENUM = 247;
    static final int SET = 248;
    static final int BLOB = 252;
    static final int CHAR = 254;
    static final int GEOMETRY = 255;

    /** Takes its parameters from a table map's metadata. It throws for a type that cannot be read. */
    public static LoggedType read(int code, Bytes metadata) {
        return switch (code) {
            case TINY, SHORT, INT, BIGINT, MEDIUM, DATE, YEAR -> new LoggedType(code, 0, 0);
            case FLOAT, DOUBLE, TIMESTAMP, DATETIME, TIME, VECTOR, JSON, BLOB, GEOMETRY ->
                new LoggedType(code, metadata.u8(), 0);
            case VARCHAR -> new LoggedType(code, metadata.u16(), 0);
            case BIT -> new LoggedType(code, metadata.u8() + 8 * metadata.u8(), 0);
            case DECIMAL -> new LoggedType(code, metadata.u8(), metadata.u8());
            case CHAR -> {
                // Two bits of the real type, inverted, are the top of a long CHAR's length.
                int real = metadata.u8();
                yield new LoggedType(real | 0x30, metadata.u8() | ((~real & 0x30) << 4), 0);
            }
            default -> throw new IllegalArgumentException("column type " + code);
        };
    }

    /** Whether a table map says if it is unsigned. */
    public boolean isNumeric() {
        return switch (code) {
            case TINY, SHORT, INT, BIGINT, MEDIUM, YEAR, FLOAT, DOUBLE, DECIMAL -> true;
            default -> false;
        };
    }

    /** Whether a table map lists its collation among those of strings. */
    public boolean isString(boolean mariadb) {
        return code == VARCHAR || code == CHAR || code == BLOB || code == VECTOR || (mariadb && code == GEOMETRY);
    }

    public boolean isEnum() {
        return code == ENUM;
    }

    public boolean isSet() {
        return code == SET;
    }

    /**
     * Reads one value that is not null.
     *
     * @param charset null for bytes
     * @param labels of an ENUM or a SET
     */
    public Function<Bytes, Object> reader(boolean unsigned, @Nullable CharacterSet charset, List<String> labels) {
        return switch (code) {
            case TINY -> integer(1, unsigned);
            case SHORT -> integer(2, unsigned);
            case MEDIUM -> integer(3, unsigned);
            case INT -> unsigned ? in -> in.unsigned(4) : integer(4, false);
            case BIGINT -> unsigned ? in -> new BigInteger(Long.toUnsignedString(in.unsigned(8))) : in -> in.signed(8);
            case FLOAT -> in -> Float.intBitsToFloat((int) in.unsigned(4));
            case DOUBLE -> in -> Double.longBitsToDouble(in.unsigned(8));
            case DECIMAL -> in -> Decimals.read(in, size, scale);
            case YEAR -> LoggedType::year;
            case DATE -> Temporals::date;
            case TIME -> in -> Temporals.time(in, size);
            case DATETIME -> in -> Temporals.dateTime(in, size);
            case TIMESTAMP -> in -> Temporals.timestamp(in, size);
            case BIT -> size == 1 ? in -> in.u8() != 0 : in -> in.take((size + 7) / 8);
            case ENUM -> in -> label((int) in.unsigned(size), labels);
            case SET -> in -> labels(in.unsigned(size), labels);
            case JSON -> in -> BinaryJson.text(in.slice((int) in.unsigned(size)));
            case CHAR, VARCHAR -> string(size > 255 ? 2 : 1, charset, code == CHAR ? size : 0);
            case BLOB, VECTOR, GEOMETRY -> string(size, charset, 0);
            default -> throw new IllegalArgumentException("column type " + code);
        };
    }

    private static Function<Bytes, Object> integer(int bytes, boolean unsigned) {
        return in -> (int) (unsigned ? in.unsigned(bytes) : in.signed(bytes));
    }

    /** The log leaves out the zeros at the end of a BINARY. */
    private static Function<Bytes, Object> string(int lengthBytes, @Nullable CharacterSet charset, int padTo) {
        return in -> {
            int length = (int) in.unsigned(lengthBytes);
            if (charset != null) {
                return charset.read(in, length);
            }
            byte[] bytes = in.take(length);
            return length < padTo ? Arrays.copyOf(bytes, padTo) : bytes;
        };
    }

    private static Object year(Bytes in) {
        int since = in.u8();
        return since == 0 ? 0 : 1900 + since;
    }

    private static String label(int number, List<String> labels) {
        return number == 0 ? "" : labels.get(number - 1);
    }

    private static String labels(long bits, List<String> labels) {
        return BitSet.valueOf(new long[] {bits}).stream().mapToObj(labels::get).collect(Collectors.joining(","));
    }
}

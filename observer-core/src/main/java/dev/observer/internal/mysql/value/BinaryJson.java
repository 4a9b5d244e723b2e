package dev.observer.internal.mysql.value;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.springframework.util.Assert;

/** Prints MySQL's binary JSON as the server prints it. */
final class BinaryJson {

    private static final int LITERAL = 4;
    private static final int DEEPEST = 101;
    private static final int PLAIN_DIGITS = 15;

    private final StringBuilder out = new StringBuilder();

    /** Damaged offsets can make many values of the same bytes. */
    private final long longest;

    private BinaryJson(int size) {
        this.longest = 16L * size + 64;
    }

    static String text(Bytes in) {
        if (!in.hasMore()) {
            return "null";
        }
        BinaryJson printer = new BinaryJson(in.remaining());
        printer.value(in.u8(), in, 0);
        return printer.out.toString();
    }

    private void value(int type, Bytes in, int depth) {
        Assert.isTrue(depth <= DEEPEST && out.length() <= longest, "damaged JSON");
        switch (type) {
            case 0, 1, 2, 3 -> container(in, type < 2, type % 2 == 0 ? 2 : 4, depth + 1);
            case LITERAL -> out.append(List.of("null", "true", "false").get(in.u8()));
            case 5, 7, 9 -> out.append(in.signed(1 << ((type - 3) / 2)));
            case 6, 8, 10 -> out.append(Long.toUnsignedString(in.unsigned(1 << ((type - 4) / 2))));
            case 11 -> out.append(number(Double.longBitsToDouble(in.unsigned(8))));
            case 12 -> string(in.utf8(length(in)));
            case 15 -> opaque(in.u8(), in.slice(length(in)));
            default -> throw new IllegalArgumentException("an unknown kind of JSON value");
        }
    }

    /** Its header lists the keys and then the values, by their offsets from its start. */
    private void container(Bytes start, boolean object, int width, int depth) {
        Bytes values = start.rest();
        int count = Math.toIntExact(values.unsigned(width));
        values.skip(width);
        Bytes keys = values.slice(object ? Math.multiplyExact(count, width + 2) : 0);
        out.append(object ? '{' : '[');
        for (int i = 0; i < count; i++) {
            out.append(i > 0 ? ", " : "");
            if (object) {
                string(start.rest().skip((int) keys.unsigned(width)).utf8(keys.u16()));
                out.append(": ");
            }
            int type = values.u8();
            Bytes entry = values.slice(width);
            boolean inline = type >= LITERAL && type <= (width == 2 ? 6 : 8);
            value(type, inline ? entry : start.rest().skip((int) entry.unsigned(width)), depth);
        }
        out.append(object ? '}' : ']');
    }

    /** A value of a column's type. */
    private void opaque(int type, Bytes in) {
        switch (type) {
            case LoggedType.DECIMAL ->
                out.append(Decimals.read(in, in.u8(), in.u8()).toPlainString());
            case LoggedType.DATE ->
                string(Temporals.Parts.unpack(in.unsigned(8)).dateText());
            case LoggedType.OLD_DATETIME, LoggedType.OLD_TIMESTAMP ->
                string(Temporals.Parts.unpack(in.unsigned(8)).text(6));
            case LoggedType.OLD_TIME -> {
                long packed = in.signed(8);
                Duration time = Temporals.unpackTime(Math.abs(packed));
                string(String.format(
                        Locale.ROOT,
                        "%s%02d:%02d:%02d.%06d",
                        packed < 0 ? "-" : "",
                        time.toHours(),
                        time.toMinutesPart(),
                        time.toSecondsPart(),
                        time.toNanosPart() / 1000));
            }
            default ->
                string("base64:type" + type + ":"
                        + Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(in.take(in.remaining())));
        }
    }

    private void string(String text) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int escape = "\"\\\b\f\n\r\t".indexOf(c);
            if (escape >= 0) {
                out.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (c < ' ') {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        out.append('"');
    }

    private static String number(double value) {
        if (value == 0) {
            return Double.toString(value);
        }
        BigDecimal shortest = shortest(value);
        int point = shortest.precision() - shortest.scale();
        if (point > -PLAIN_DIGITS && (point <= PLAIN_DIGITS || shortest.scale() > 0)) {
            return shortest.toPlainString() + (shortest.scale() > 0 ? "" : ".0");
        }
        return shortest.movePointLeft(point - 1).stripTrailingZeros().toPlainString() + "e" + (point - 1);
    }

    // Before Java 19, Double.toString sometimes has a digit too many.
    private static BigDecimal shortest(double value) {
        BigDecimal exact = new BigDecimal(value);
        for (int digits = Math.abs(value) < Double.MIN_NORMAL ? 1 : PLAIN_DIGITS; ; digits++) {
            BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
            if (Double.parseDouble(rounded.toString()) == value) {
                return rounded.stripTrailingZeros();
            }
        }
    }

    /** Seven bits in each byte, the lowest first. */
    private static int length(Bytes in) {
        long length = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            int next = in.u8();
            length |= (long) (next & 0x7f) << shift;
            if (next < 0x80) {
                break;
            }
        }
        return Math.toIntExact(length);
    }
}

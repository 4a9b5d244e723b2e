package dev.observer.internal.mysql.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/** Reads a DECIMAL: groups of nine digits in four bytes, with a shorter group at either end. */
final class Decimals {

    private static final int GROUP = 9;
    private static final int LONG_DIGITS = 18;
    private static final int[] BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
    private static final long[] POWERS =
            LongStream.iterate(1, power -> power * 10).limit(GROUP + 1).toArray();

    private Decimals() {}

    static BigDecimal read(Bytes in, int precision, int scale) {
        Assert.isTrue(precision > 0 && scale <= precision, "not a decimal type");
        int whole = precision - scale;
        byte[] bytes = in.take(size(whole) + size(scale));
        boolean negative = bytes[0] >= 0;
        bytes[0] = (byte) (bytes[0] ^ 0x80);
        for (int i = 0; negative && i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        Bytes groups = new Bytes(bytes);
        long small = 0;
        BigInteger large = BigInteger.ZERO;
        int digits = whole % GROUP;
        for (int left = precision; left > 0; left -= digits, digits = Math.min(GROUP, left)) {
            long group = groups.bigEndian(BYTES[digits]);
            if (precision <= LONG_DIGITS) {
                small = small * POWERS[digits] + group;
            } else {
                large = large.multiply(BigInteger.valueOf(POWERS[digits])).add(BigInteger.valueOf(group));
            }
        }
        BigDecimal value = precision <= LONG_DIGITS ? BigDecimal.valueOf(small, scale) : new BigDecimal(large, scale);
        return negative ? value.negate() : value;
    }

    private static int size(int digits) {
        return digits / GROUP * Integer.BYTES + BYTES[digits % GROUP];
    }
}

package dev.observer.internal.dialect;

import java.math.BigDecimal;
import java.math.MathContext;

/** Tells whether a floating-point column would give a number back with the digits that it has. */
public final class Rounding {

    private Rounding() {}

    public static boolean fitsDouble(BigDecimal number) {
        return readsBack(number, number.doubleValue());
    }

    public static boolean fitsFloat(BigDecimal number) {
        return readsBack(number, number.floatValue());
    }

    private static boolean readsBack(BigDecimal number, double stored) {
        if (!Double.isFinite(stored)) {
            return false;
        }
        int digits = number.stripTrailingZeros().precision();
        return new BigDecimal(stored).round(new MathContext(digits)).compareTo(number) == 0
                || BigDecimal.valueOf(stored).compareTo(number) == 0;
    }
}

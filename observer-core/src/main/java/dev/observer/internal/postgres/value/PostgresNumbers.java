package dev.observer.internal.postgres.value;

import dev.observer.internal.dialect.MisreadValueException;
import dev.observer.internal.dialect.Rounding;
import dev.observer.internal.dialect.TargetTable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses a number that a column of a replica's target would round, which the server does without an error. */
public final class PostgresNumbers {

    private static final Pattern NUMBER = Pattern.compile("-?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d{1,6})?");
    private static final MathContext DOUBLE_DIGITS = new MathContext(15);
    private static final int MONEY_SCALE = 2;

    /** So many places beyond a column's last, a real number's digits are the noise of its arithmetic, as in 100.1 - 100. */
    private static final int NOISE_PLACES = 7;

    private PostgresNumbers() {}

    /** The literal is the value as it is sent, which may be an array. */
    public static void requireUnrounded(TargetTable.Field field, Object value, String literal) {
        int brackets = field.type().indexOf('[');
        String type = brackets < 0 ? field.type() : field.type().substring(0, brackets);
        if (!mayRound(type, field.length(), value)) {
            return;
        }
        for (Matcher number = NUMBER.matcher(literal); number.find(); ) {
            if (!fits(type, field.length(), new BigDecimal(number.group()), value instanceof Double)) {
                throw new MisreadValueException("would round a number. Make it a numeric column with more decimal"
                        + " places, or round the value in the source.");
            }
        }
    }

    private static boolean mayRound(String type, int modifier, Object value) {
        if (value instanceof List<?> elements) {
            return elements.stream().anyMatch(element -> element != null && mayRound(type, modifier, element));
        }
        return switch (type) {
            case "numeric" -> modifier != 0;
            case "cash" -> true;
            case "float4" -> !(value instanceof Float);
            case "float8" -> !(value instanceof Double || value instanceof Float);
            default -> false;
        };
    }

    private static boolean fits(String type, int modifier, BigDecimal number, boolean real) {
        return switch (type) {
            case "float4" -> Rounding.fitsFloat(number) || (real && number.floatValue() == number.doubleValue());
            case "float8" -> Rounding.fitsDouble(number);
            // A numeric's modifier has its scale, with a sign, in the lowest 11 bits.
            default -> hasScale(number, type.equals("cash") ? MONEY_SCALE : (modifier << 21) >> 21, real);
        };
    }

    private static boolean hasScale(BigDecimal number, int scale, boolean real) {
        BigDecimal meant =
                real ? number.round(DOUBLE_DIGITS).setScale(scale + NOISE_PLACES, RoundingMode.HALF_EVEN) : number;
        return meant.signum() == 0 || meant.stripTrailingZeros().scale() <= scale;
    }
}

package dev.observer.internal.sqlite;

import dev.observer.internal.dialect.MisreadValueException;
import dev.observer.internal.dialect.Rounding;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.regex.Pattern;

/** Keeps a column's affinity from changing a value where its declared type does not ask for that. Types are in lower case. */
final class SqliteAffinity {

    /** A column of such a type keeps a text as it is. */
    private static final Pattern KEEPS_TEXT = Pattern.compile("^$|char|clob|text|blob");

    private static final Pattern NAMES_NUMBER = Pattern.compile("int|real|floa|doub|num|dec");
    /** SQLite reads no further than a NUL. */
    private static final Pattern NUMBER =
            Pattern.compile("(?s)\\s*+[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?\\s*+(\\x00.*)?");

    /** As SQLite spells a number that it does not round. */
    private static final Pattern PLAIN_NUMBER =
            Pattern.compile("0|-?[1-9]\\d{0,18}|-?(?=.{3,16}$)(?!0\\.0000)(0|[1-9]\\d*)\\.\\d*[1-9]");

    /** The digits that SQLite is sure to keep when it turns a real number into text. */
    private static final MathContext DIGITS = new MathContext(15);

    private static final Pattern REAL = Pattern.compile("real|floa|doub");
    private static final long EXACT_AS_REAL = 1L << 53;
    private static final BigDecimal LARGEST_INTEGER = BigDecimal.valueOf(Long.MAX_VALUE);

    private SqliteAffinity() {}

    /** A type that SQLite does not know, such as json or bit, turns a text that looks like a number into one. */
    static String text(String type, String text) {
        boolean mayBeNumber = !text.isEmpty() && text.charAt(0) <= '9';
        if (!mayBeNumber
                || KEEPS_TEXT.matcher(type).find()
                || !NUMBER.matcher(text).matches()) {
            return text;
        }
        if (NAMES_NUMBER.matcher(type).find() && text.indexOf('\0') < 0) {
            try {
                return exactly(type, new BigDecimal(text.strip()), text);
            } catch (NumberFormatException exponentTooLarge) {
                throw wouldRound();
            }
        }
        if (!readsBack(text)) {
            throw new MisreadValueException("would turn a text into a number that reads differently, since SQLite gives"
                    + " the type " + type + " numeric affinity. Declare the column TEXT.");
        }
        return text;
    }

    /** As text it is exact in a TEXT column, and any other column with a type converts it itself. */
    static Object decimal(String type, BigDecimal number) {
        if (type.isEmpty()) {
            requireReal(number);
            return number.doubleValue();
        }
        String text = number.toPlainString();
        return KEEPS_TEXT.matcher(type).find() ? text : exactly(type, number, text);
    }

    static Long whole(String type, Long number) {
        if ((number > EXACT_AS_REAL || number < -EXACT_AS_REAL)
                && !KEEPS_TEXT.matcher(type).find()
                && isReal(type)) {
            requireReal(BigDecimal.valueOf(number));
        }
        return number;
    }

    /** A text from which a numeric column makes this very number. */
    private static String exactly(String type, BigDecimal number, String text) {
        if (number.precision() <= DIGITS.getPrecision()
                && number.scale() >= 0
                && number.scale() <= DIGITS.getPrecision()) {
            return text;
        }
        // With a point or an exponent, even an integer would go by way of a real number.
        if (!isReal(type)
                && number.abs().compareTo(LARGEST_INTEGER) <= 0
                && number.stripTrailingZeros().scale() <= 0) {
            return Long.toString(number.longValueExact());
        }
        requireReal(number);
        return text;
    }

    private static boolean isReal(String type) {
        return !type.contains("int") && REAL.matcher(type).find();
    }

    private static void requireReal(BigDecimal number) {
        if (!Rounding.fitsDouble(number)) {
            throw wouldRound();
        }
    }

    private static MisreadValueException wouldRound() {
        return new MisreadValueException(
                "would round a number, since SQLite keeps only about 15 digits of a real one. Declare the column TEXT.");
    }

    private static boolean readsBack(String number) {
        return PLAIN_NUMBER.matcher(number).matches()
                && (number.contains(".") || new BigInteger(number).bitLength() < Long.SIZE);
    }

    /** As text, where a TEXT column would drop digits. */
    static Object real(String type, Double number) {
        return (type.contains("text") || type.contains("char") || type.contains("clob"))
                        && !type.contains("int")
                        && Double.isFinite(number)
                        && BigDecimal.valueOf(number).round(DIGITS).doubleValue() != number
                ? number.toString()
                : number;
    }
}

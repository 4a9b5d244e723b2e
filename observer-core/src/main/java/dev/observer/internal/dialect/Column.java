package dev.observer.internal.dialect;

import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoField;

/**
 * A column as the catalog has it.
 *
 * @param type in the dialect's own terms
 * @param digits how many digits of a second it keeps, if it holds a time
 * @param computed whether only the database may give it a value
 */
public record Column(String name, String type, int digits, boolean computed) {

    /** Cuts off what the column could not keep, which some databases would round up instead. */
    public Instant truncate(Instant time) {
        return time.minusNanos(time.getLong(ChronoField.NANO_OF_SECOND) % (unitMicros() * 1000));
    }

    /** The smallest step of a time in it. */
    public long unitMicros() {
        return BigInteger.TEN.pow(6 - Math.min(6, digits)).longValue();
    }
}

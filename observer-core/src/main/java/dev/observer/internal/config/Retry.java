package dev.observer.internal.config;

import dev.observer.NonRetryableException;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a durable consumer's failures are retried.
 *
 * @param maxAttempts 0 for ever
 */
public record Retry(Duration initialDelay, Duration maxDelay, int maxAttempts) {

    /** {@code property} is where the values came from. */
    public static Retry of(String property, Duration initialDelay, Duration maxDelay, @Nullable Integer maxAttempts) {
        Settings.requirePositive(property + ".initial-delay", initialDelay);
        Settings.requirePositive(property + ".max-delay", maxDelay);
        Settings.requireAtLeast(property + ".max-attempts", maxAttempts == null ? 1 : maxAttempts, 1);
        return new Retry(initialDelay, maxDelay, maxAttempts == null ? 0 : maxAttempts);
    }

    public boolean isExhaustedAfter(int attempts) {
        return maxAttempts > 0 && attempts >= maxAttempts;
    }

    /** Whether what has failed so many times, and now in this way, is to be parked. */
    public boolean givesUp(Throwable failure, int attempts) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof NonRetryableException) {
                return true;
            }
        }
        return isExhaustedAfter(attempts);
    }

    public Duration delayAfter(int attempts) {
        return Collections.min(List.of(initialDelay.multipliedBy(1L << Math.min(attempts - 1, 24)), maxDelay));
    }
}

package dev.observer.internal.support;

import java.time.Duration;

/** A moment by the monotonic clock. */
public record Deadline(long nanoTime) {

    private static final Duration LONGEST = Duration.ofDays(36_500);

    public static Deadline after(Duration time) {
        return new Deadline(System.nanoTime() + (time.compareTo(LONGEST) > 0 ? LONGEST : time).toNanos());
    }

    public long nanosLeft() {
        return nanoTime - System.nanoTime();
    }

    public boolean hasPassed() {
        return nanosLeft() <= 0;
    }
}

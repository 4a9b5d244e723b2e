package dev.observer.fault;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/** Waiting, in a run where any call may fail because a fault has only just ended. */
final class Waits {
    static final Duration LIMIT = Duration.ofSeconds(Long.getLong("patience", 120));

    private Waits() {}

    /** Runs it again until it throws nothing. */
    static void until(ThrowingRunnable attempt) {
        await().pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(LIMIT)
                .untilAsserted(() -> {
                    try {
                        attempt.run();
                    } catch (Exception failure) {
                        throw new AssertionError(failure);
                    }
                });
    }
}

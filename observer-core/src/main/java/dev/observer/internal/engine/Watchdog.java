package dev.observer.internal.engine;

import dev.observer.internal.delivery.Calls;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.durable.admin.UnattendedConsumers;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.PeriodicTask;
import dev.observer.internal.support.Workers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executors;

/** Looks out for calls that hang, and for consumers that nobody runs. */
final class Watchdog {

    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(15);

    private final Calls calls;
    private final UnattendedConsumers unattended;
    private final Duration interval;
    private List<PeriodicTask> tasks = List.of();

    Watchdog(Calls calls, Consumers consumers, Duration stalledAfter) {
        this.calls = calls;
        this.unattended = new UnattendedConsumers(consumers, stalledAfter);
        this.interval = Collections.min(List.of(stalledAfter.dividedBy(4).plusMillis(10), LONGEST_INTERVAL));
    }

    // Each on a thread of its own, since a call that hangs may hold the connection that the other needs.
    void start(Workers workers, Capture capture) {
        tasks = List.of(
                new PeriodicTask(workers, "stalls", interval, Executors.callable(calls::reportStalled)),
                new PeriodicTask(workers, "unattended", interval, () -> {
                    Storage storage = capture.storage().orElse(null);
                    if (storage != null && storage.log().exists()) {
                        unattended.check(storage);
                    }
                    return true;
                }));
    }

    void stop() {
        tasks.forEach(PeriodicTask::stop);
        tasks = List.of();
    }

    boolean isUnattended(String consumer) {
        return unattended.contains(consumer);
    }
}

package dev.observer.internal.actuator;

import dev.observer.DurableConsumers;
import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Reads all consumers' statuses once for each scrape, which asks gauge by gauge. A gauge that asks again starts the next. */
final class ScrapedStatuses {

    private static final Duration LONGEST_SCRAPE = Duration.ofSeconds(1);

    private final Supplier<List<DurableConsumers.Status>> source;
    private final ReentrantLock lock = new ReentrantLock();
    private final Set<Object> asked = new HashSet<>();
    private Map<String, DurableConsumers.Status> statuses = Map.of();
    private Deadline outdated = Deadline.after(Duration.ZERO);

    ScrapedStatuses(Supplier<List<DurableConsumers.Status>> source) {
        this.source = source;
    }

    /** NaN if the consumer is not known. */
    double value(String gauge, String consumer, ToDoubleFunction<DurableConsumers.Status> measure) {
        List<String> asker = List.of(gauge, consumer);
        lock.lock();
        try {
            if (outdated.hasPassed() || asked.contains(asker)) {
                asked.clear();
                statuses = source.get().stream()
                        .collect(Collectors.toMap(DurableConsumers.Status::name, status -> status));
                outdated = Deadline.after(LONGEST_SCRAPE);
            }
            asked.add(asker);
            DurableConsumers.Status status = statuses.get(consumer);
            return status == null ? Double.NaN : measure.applyAsDouble(status);
        } finally {
            lock.unlock();
        }
    }
}

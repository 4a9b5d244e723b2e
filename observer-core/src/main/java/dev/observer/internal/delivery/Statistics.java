package dev.observer.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.SystemTables;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Counts what one DataSource's live listeners are told, and how they fare. */
public final class Statistics {

    private final Map<Operation, LongAdder> changes = new EnumMap<>(Operation.class);
    private final LongAdder missed = new LongAdder();
    private final LongAdder failures = new LongAdder();
    private final LongAdder deliveries = new LongAdder();
    private final LongAdder deliveryMillis = new LongAdder();

    private final Calls calls;

    public Statistics(Duration stalledAfter) {
        this.calls = new Calls(stalledAfter);
        Arrays.stream(Operation.values()).forEach(operation -> changes.put(operation, new LongAdder()));
    }

    /** A chunk has reached every listener. */
    void delivered(Chunk chunk, SystemTables system) {
        for (Entry entry : chunk.entries()) {
            if (entry instanceof Entry.Change change
                    && !system.holdsMessages(change.layout().table())) {
                requireNonNull(changes.get(change.operation())).increment();
            } else if (entry instanceof Entry.Gap) {
                missed.increment();
            }
        }
        deliveries.increment();
        deliveryMillis.add(
                Math.max(0, System.currentTimeMillis() - chunk.lastEntry().at().toEpochMilli()));
    }

    public Calls calls() {
        return calls;
    }

    public void countFailure() {
        failures.increment();
    }

    public long changes(Operation operation) {
        return requireNonNull(changes.get(operation)).sum();
    }

    public long missed() {
        return missed.sum();
    }

    /** Of live and durable listeners. */
    public long failures() {
        return failures.sum();
    }

    /** Of transactions, or parts of one. */
    public long deliveries() {
        return deliveries.sum();
    }

    /** Their total time from the last write to the last listener's return. */
    public long deliveryMillis() {
        return deliveryMillis.sum();
    }
}

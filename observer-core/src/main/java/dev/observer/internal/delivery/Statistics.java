package dev.observer.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.SystemTables;
import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Counts what one DataSource's live listeners are told, and how they fare. */
public final class Statistics {
    private static final Log LOG = LogFactory.getLog(Statistics.class);

    private final Map<Operation, LongAdder> changes = new EnumMap<>(Operation.class);
    private final LongAdder missed = new LongAdder();
    private final LongAdder failures = new LongAdder();
    private final LongAdder deliveries = new LongAdder();
    private final LongAdder deliveryMillis = new LongAdder();

    private volatile boolean outOfMemory;

    /** From then on no live listener may be called, since a shutdown has timed out. Null while none is under way. */
    private volatile @Nullable Deadline cutOff;

    private volatile boolean callsLeftOut;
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

    /** Reports a live listener's exception. The text of {@code event} must hold no row data. */
    public void failed(Object listener, @Nullable Object event, Throwable failure) {
        outOfMemory |= failure instanceof OutOfMemoryError;
        countFailure();
        LOG.error(
                "Listener " + listener + " failed" + (event == null ? "" : " on " + event)
                        + ". It is not called again for that.",
                failure);
    }

    /** Whether a listener's call has run out of memory since this was last asked. It may not even have been entered. */
    boolean takeOutOfMemory() {
        boolean found = outOfMemory;
        outOfMemory = false;
        return found;
    }

    public Calls calls() {
        return calls;
    }

    void cutOffAt(@Nullable Deadline deadline) {
        cutOff = deadline;
    }

    /** Asked before each call of a live listener. False once a shutdown has timed out, and the call must be left out. */
    public boolean admitCall() {
        Deadline deadline = cutOff;
        if (deadline != null && deadline.hasPassed()) {
            callsLeftOut = true;
            return false;
        }
        return true;
    }

    /** Whether a call has been left out since this was last asked. */
    boolean takeCallsLeftOut() {
        boolean found = callsLeftOut;
        callsLeftOut = false;
        return found;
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

package dev.observer.internal.delivery;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Subscription;
import dev.observer.internal.entry.Backlog;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.Coalescer;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The thread on which one DataSource's live listeners run. */
public final class Delivery implements LiveCalls {

    private static final Log LOG = LogFactory.getLog(Delivery.class);

    private static final long LINGER_NANOS = 1_000_000;

    private final Backlog backlog;
    private final int maxBatchSize;
    private final List<Registration> registrations = new CopyOnWriteArrayList<>();
    private final List<Invalidator> invalidators = new CopyOnWriteArrayList<>();
    private final AwaitableCounter delivered = new AwaitableCounter();
    private final Statistics statistics;
    /** The chunks that some listener may not have been given in full. One at a time is taken from the backlog. */
    private final List<Chunk> round = new ArrayList<>();

    private @Nullable Coalescer coalescer;

    private Backlog.@Nullable Taken inHand;
    private boolean busy;
    /** From then on no live listener may be called, since a shutdown has timed out. Null while none is under way. */
    private volatile @Nullable Deadline cutOff;

    private volatile boolean callsLeftOut;
    /** A listener's call has run out of memory, and may not even have been entered. */
    private volatile boolean outOfMemory;

    private volatile BiPredicate<TableName, Naming> exclusive = (table, naming) -> false;
    private volatile boolean lingering;
    private volatile boolean running;
    private volatile @Nullable Thread thread;

    public Delivery(Backlog backlog, int maxBatchSize, Duration stalledAfter) {
        this.statistics = new Statistics(stalledAfter);
        this.backlog = backlog;
        this.maxBatchSize = maxBatchSize;
    }

    /** Registers a listener for all that waits and all that will come. */
    public Subscription listen(TableFilter filter, Listener listener) {
        return register(new Registration(timed(filter, listener, listener.toString()), 0));
    }

    /** Registers a listener for what is accepted from now on. */
    public Subscription listenFromNow(TableFilter filter, Listener listener) {
        return register(new Registration(timed(filter, listener, "subscriptions"), backlog.accepted()));
    }

    /** The selection tells which tables are observed for invalidators alone. */
    public void invalidateFirst(Invalidator invalidator, Supplier<Selection> selection) {
        exclusive = new ExclusiveTables(selection);
        invalidators.add(invalidator);
    }

    public List<Invalidator> invalidators() {
        return List.copyOf(invalidators);
    }

    private Recipient timed(TableFilter filter, Listener listener, String name) {
        return new Recipient(
                filter,
                new TimedListener(listener, statistics.calls().timer(name, false)),
                (table, naming) -> exclusive.test(table, naming));
    }

    private Subscription register(Registration registration) {
        registrations.add(registration);
        return () -> {
            registration.closed = true;
            registrations.remove(registration);
        };
    }

    public synchronized void start(Workers workers, Events events) {
        invalidators.forEach(Invalidator::invalidateAll);
        cutOff = null;
        running = true;
        // A thread that a listener kept from ending carries on, so that there are never two.
        if (thread == null) {
            thread = workers.start("delivery", () -> run(events));
        }
    }

    /** Ends the thread after the chunk in hand. A listener that is still busy after the grace time is interrupted, and no other is called. */
    public void stop(Duration grace) {
        running = false;
        // A moment early, since the wait is rounded down.
        cutOff = Deadline.after(grace.minusMillis(1));
        backlog.wake();
        Threads.join(thread, grace);
    }

    /** Gives up what has not been delivered. */
    public void close() {
        long lost = backlog.discard();
        if (coalescer != null && thread == null) {
            coalescer.clear();
        }
        if (lost > 0) {
            LOG.warn(lost + " committed transactions, or parts of one, did not reach live listeners before shutdown.");
        }
    }

    public boolean isDeliveryThread() {
        return Thread.currentThread().equals(thread);
    }

    /** How many chunks the backlog has accepted so far. */
    public long accepted() {
        return backlog.accepted();
    }

    /** Counts the accepted chunks that every listener has had. */
    public AwaitableCounter delivered() {
        return delivered;
    }

    public boolean awaitAccepted(Deadline deadline) {
        if (lingering) {
            LockSupport.unpark(thread);
        }
        return delivered.await(backlog.accepted(), deadline);
    }

    private void run(Events events) {
        while (carryOn()) {
            if (inHand != null) {
                reportBrokenRound(inHand, events);
            }
            awaitChunk();
            deliverRound(events);
        }
    }

    /** The thread crashed in the last round, or a shutdown cut that short, and it has been started again. */
    private void reportBrokenRound(Backlog.Taken last, Events events) {
        Set<TableName> tables = new LinkedHashSet<>();
        Stream.concat(round.stream(), Stream.of(last.chunk()))
                .flatMap(chunk -> chunk.entries().stream())
                .forEach(entry -> tables.addAll(entry.tables()));
        if (coalescer != null) {
            tables.addAll(coalescer.clear());
        }
        registrations.forEach(registration -> registration.recipient.discardPart());
        deliver(
                Chunk.ofGap(
                        LogPosition.after(last.chunk()),
                        tables,
                        "their delivery broke off, as when the heap is full or a shutdown times out"),
                last.count(),
                events);
        endRound(last.count());
    }

    private void endRound(long count) {
        each(count, null, recipient -> recipient.listener().flush());
        boolean heapWasFull = outOfMemory;
        outOfMemory = false;
        if (heapWasFull && inHand != null) {
            throw new OutOfMemoryError("A listener could not be called");
        }
        boolean cutShort = callsLeftOut;
        callsLeftOut = false;
        if (cutShort && inHand != null) {
            return;
        }
        round.clear();
        inHand = null;
        delivered.advanceTo(count);
    }

    // Waking this thread costs a writer more than logging a row. So while commits come thick and fast, it looks again
    // after a moment by itself.
    private void awaitChunk() {
        if (busy && waiting() == 0) {
            lingering = true;
            LockSupport.parkNanos(LINGER_NANOS);
            lingering = false;
        }
        long start = System.nanoTime();
        backlog.awaitChunk(() -> running);
        busy = System.nanoTime() - start < LINGER_NANOS;
    }

    private synchronized boolean carryOn() {
        if (!running) {
            thread = null;
        }
        return running;
    }

    /** Delivers what is at hand, up to a batch, and only then lets {@code awaitDelivery} return. */
    private void deliverRound(Events events) {
        long count = 0;
        int entries = 0;
        long size = 0;
        while (running && entries < maxBatchSize && size < ChunkAssembler.LARGEST_PART) {
            Backlog.Taken taken = backlog.poll();
            if (taken == null) {
                break;
            }
            inHand = taken;
            round.add(taken.chunk());
            count = taken.count();
            entries += taken.chunk().entries().size();
            size += taken.chunk().size();
            deliver(taken.chunk(), count, events);
            statistics.delivered(taken.chunk(), events.naming().system());
        }
        endRound(count);
    }

    private void deliver(Chunk chunk, long count, Events events) {
        for (Invalidator invalidator : invalidators) {
            try {
                invalidator.invalidate(chunk, events);
            } catch (Throwable failure) {
                failed(invalidator, null, failure);
            }
        }
        deliverNetChanges(chunk, count, events);
        Dispatcher.offer(chunk, events, (event, call) -> {
            if (event instanceof ChangesMissed missed) {
                LOG.warn("Changes to " + missed.tables() + " of \"" + events.dataSource() + "\" may have been missed: "
                        + missed.reason() + ".");
            }
            each(count, event, onlyIfCoalescing(false, call));
        });
        if (chunk.last()) {
            each(count, null, recipient -> recipient.listener().transactionEnded());
        }
    }

    private void deliverNetChanges(Chunk chunk, long count, Events events) {
        if (coalescer == null) {
            if (registrations.stream()
                    .noneMatch(registration -> registration.recipient.listener().coalesces())) {
                return;
            }
            coalescer = new Coalescer(maxBatchSize, entry -> isCoalesced(entry, events));
        }
        coalescer.add(List.of(chunk));
        for (List<Chunk> batch = coalescer.next(); !batch.isEmpty(); batch = coalescer.next()) {
            for (Chunk net : batch) {
                Dispatcher.offer(net, events, (event, call) -> each(count, event, onlyIfCoalescing(true, call)));
                if (!net.last()) {
                    each(
                            count,
                            null,
                            onlyIfCoalescing(
                                    true, recipient -> recipient.listener().flush()));
                }
            }
        }
    }

    private boolean isCoalesced(Entry entry, Events events) {
        for (Registration registration : registrations) {
            Recipient recipient = registration.recipient;
            if (recipient.listener().coalesces() && recipient.receivesAny(entry.tables(), events.naming())) {
                return true;
            }
        }
        return false;
    }

    private static Consumer<Recipient> onlyIfCoalescing(boolean coalescing, Consumer<Recipient> call) {
        return recipient -> {
            if (recipient.listener().coalesces() == coalescing) {
                call.accept(recipient);
            }
        };
    }

    private void each(long count, @Nullable DatabaseEvent event, Consumer<Recipient> call) {
        for (Registration registration : registrations) {
            if (count > registration.after && !registration.closed && admitCall()) {
                try {
                    call.accept(registration.recipient);
                } catch (Throwable failure) {
                    failed(registration.recipient.listener(), event, failure);
                }
                // One listener's interrupt must not fail the next one's blocking calls.
                Thread.interrupted();
            }
        }
    }

    @Override
    public boolean admitCall() {
        Deadline deadline = cutOff;
        if (deadline != null && deadline.hasPassed()) {
            callsLeftOut = true;
            return false;
        }
        return true;
    }

    @Override
    public void failed(Object listener, @Nullable Object event, Throwable failure) {
        outOfMemory |= failure instanceof OutOfMemoryError;
        statistics.countFailure();
        LOG.error(
                "Listener " + listener + " failed" + (event == null ? "" : " on " + event)
                        + ". It is not called again for that.",
                failure);
    }

    public Statistics statistics() {
        return statistics;
    }

    /** How many chunks wait, or are being delivered. */
    public long waiting() {
        return backlog.accepted() - delivered.count();
    }

    private static final class Registration {

        private final Recipient recipient;
        private final long after;
        private volatile boolean closed;

        Registration(Recipient recipient, long after) {
            this.recipient = recipient;
            this.after = after;
        }
    }
}

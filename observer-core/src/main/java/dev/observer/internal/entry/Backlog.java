package dev.observer.internal.entry;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.Settings;
import dev.observer.internal.schema.TableName;
import java.io.IOException;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The chunks that wait for delivery: in memory, then in a file, and past that as a mere note of what was dropped. */
public final class Backlog {

    private static final Log LOG = LogFactory.getLog(Backlog.class);

    /** A chunk, and how many had been accepted up to and including it. */
    public record Taken(Chunk chunk, long count) {}

    private final long bufferSize;
    private final SpillFile spill;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition filled = lock.newCondition();
    // An ArrayDeque that runs out of memory while it grows looks empty afterwards.
    @SuppressWarnings("JdkObsolete")
    private final Deque<Object> slots = new LinkedList<>();

    private final AtomicLong buffered = new AtomicLong();
    private final AtomicLong accepted = new AtomicLong();
    private long taken;
    private boolean unreadable;

    public Backlog(Settings.Delivery settings) {
        this.bufferSize = settings.bufferSize();
        this.spill = new SpillFile(settings.spillSize());
    }

    /** For a writer's thread: never waits for a listener. */
    public void add(Chunk chunk) {
        append(chunk, false);
    }

    /** For the reader of a stored log, which asks {@link #hasRoom()} before it reads and so needs no file. */
    public void addToMemory(Chunk chunk) {
        append(chunk, true);
    }

    public boolean hasRoom() {
        return buffered.get() < bufferSize;
    }

    public long accepted() {
        return accepted.get();
    }

    private void append(Chunk chunk, boolean toMemory) {
        lock.lock();
        try {
            if (slots.peekLast() instanceof Run run && run.dropReason != null) {
                // Dropping goes on until listeners reach the gap, so that one overload makes one event.
                run.add(chunk);
            } else if (toMemory || slots.isEmpty() || buffered.get() + chunk.size() <= bufferSize) {
                slots.add(chunk);
                buffered.addAndGet(chunk.size());
            } else {
                overflow(chunk);
            }
            accepted.incrementAndGet();
            filled.signal();
        } finally {
            lock.unlock();
        }
    }

    private void overflow(Chunk chunk) {
        String dropReason;
        try {
            dropReason = spill.offer(chunk) ? null : "listeners fell behind by more than observer.delivery.spill-size";
        } catch (IOException failure) {
            LOG.error("Could not write the delivery backlog to a temporary file. Check java.io.tmpdir.", failure);
            dropReason = "listeners fell behind, and the backlog could not be written to a temporary file";
        }
        if (dropReason == null && slots.peekLast() instanceof Run run) {
            run.add(chunk);
        } else {
            slots.add(new Run(chunk, dropReason));
            if (dropReason != null) {
                LOG.warn("Changes are being dropped for live listeners, because " + dropReason
                        + ". That goes on until they have caught up, and then they get ChangesMissed.");
            }
        }
    }

    /** The next chunk, or null at once if there is none. */
    @Nullable
    public Taken poll() {
        lock.lock();
        try {
            Object slot = slots.peek();
            if (slot instanceof Chunk chunk) {
                Taken next = new Taken(chunk, taken + 1);
                slots.remove();
                buffered.addAndGet(-chunk.size());
                taken++;
                return next;
            }
            return slot == null ? null : takeFrom((Run) slot);
        } finally {
            lock.unlock();
        }
    }

    private Taken takeFrom(Run run) {
        if (run.dropReason == null && !unreadable) {
            try {
                // Until the chunk is in hand, so that running out of memory here leaves a gap.
                unreadable = true;
                Taken next = new Taken(spill.take(), taken + 1);
                unreadable = false;
                if (--run.count == 0) {
                    slots.remove();
                }
                taken++;
                return next;
            } catch (IOException failure) {
                LOG.error("Could not read the delivery backlog back from its temporary file.", failure);
            }
        }
        if (unreadable) {
            spill.clear();
            slots.stream()
                    .filter(Run.class::isInstance)
                    .map(Run.class::cast)
                    .forEach(lost -> lost.dropReason = "the backlog could not be read back from its temporary file");
            unreadable = false;
        }
        Taken gap = new Taken(run.asGap(), taken + run.count);
        slots.remove();
        taken = gap.count();
        return gap;
    }

    /** Waits until there is a chunk, or until {@link #wake()} finds that the caller should go on. */
    public void awaitChunk(BooleanSupplier keepWaiting) {
        lock.lock();
        try {
            while (slots.isEmpty() && keepWaiting.getAsBoolean()) {
                filled.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }

    public void wake() {
        lock.lock();
        try {
            filled.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Discards all that waits, and returns how many chunks that was. */
    public long discard() {
        lock.lock();
        try {
            long waiting = accepted.get() - taken;
            slots.clear();
            spill.clear();
            buffered.set(0);
            taken = accepted.get();
            return waiting;
        } finally {
            lock.unlock();
        }
    }

    /** Neighbouring chunks that are not in memory: spilled, or else dropped. */
    private static final class Run {

        private final Set<TableName> tables = new LinkedHashSet<>();
        private final long epoch;
        private long transaction;
        private long ordinal;
        private long count;
        private @Nullable String dropReason;

        Run(Chunk first, @Nullable String dropReason) {
            this.epoch = first.epoch();
            this.dropReason = dropReason;
            add(first);
        }

        void add(Chunk chunk) {
            chunk.entries().forEach(entry -> tables.addAll(entry.tables()));
            transaction = chunk.transaction();
            ordinal = chunk.lastEntry().ordinal();
            count++;
        }

        Chunk asGap() {
            return Chunk.ofGap(new LogPosition(epoch, transaction, ordinal), tables, requireNonNull(dropReason));
        }
    }
}

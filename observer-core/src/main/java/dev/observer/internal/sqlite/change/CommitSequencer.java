package dev.observer.internal.sqlite.change;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.sqlite.catalog.PublishedSchemas;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets committed transactions into the backlog one at a time, in commit order. A transaction takes its ticket while it
 * holds the write lock and uses it afterwards, so a turn never waits for the database or for a listener.
 */
public final class CommitSequencer {

    private static final Duration LONGEST_HOLD = Duration.ofMillis(20);

    private final long epoch;
    private final int maxBatchSize;
    private final CaptureRules captureRules;
    private final PublishedSchemas schemas;
    private final SchemaClock clock;
    private final Destination destination;
    private final AtomicLong tickets = new AtomicLong();
    private final AwaitableCounter served = new AwaitableCounter();

    /** A transaction could not be published, and at that time there may have been no memory even to say so. */
    private volatile boolean lost;

    /** The thread that is beginning a snapshot, and needs a moment without commits for that. */
    private volatile @Nullable Thread holder;

    /** Where transactions go, each in its turn. */
    public interface Destination {

        void accept(Chunk chunk);

        /** A schema has been found or made. True if the destination publishes the difference itself. */
        boolean takesOver(SchemaStep step);
    }

    public CommitSequencer(
            long epoch,
            int maxBatchSize,
            CaptureRules captureRules,
            PublishedSchemas schemas,
            SchemaClock clock,
            Destination destination) {
        this.epoch = epoch;
        this.maxBatchSize = maxBatchSize;
        this.captureRules = captureRules;
        this.schemas = schemas;
        this.clock = clock;
        this.destination = destination;
    }

    /** Every ticket must be used, or all later ones wait for ever. */
    public long ticket() {
        if (isHeld()) {
            Deadline deadline = Deadline.after(LONGEST_HOLD);
            while (isHeld() && !deadline.hasPassed()) {
                LockSupport.parkNanos(100_000);
            }
        }
        return tickets.incrementAndGet();
    }

    private boolean isHeld() {
        Thread holding = holder;
        return holding != null && !holding.equals(Thread.currentThread());
    }

    /** Has other threads' commits wait for their tickets, though only briefly, or ends that. */
    public void holdCommits(boolean hold) {
        holder = hold ? Thread.currentThread() : null;
    }

    /** The place after the last transaction that has taken a ticket. */
    public LogPosition issued() {
        return LogPosition.after(epoch, tickets.get());
    }

    public void publish(long ticket, Consumer<EntryCollector> writer) {
        served.awaitUninterruptibly(ticket - 1);
        try {
            ChunkAssembler assembler = new ChunkAssembler(epoch, ticket, maxBatchSize, destination::accept);
            EntryCollector collector = new EntryCollector(assembler, captureRules.rules(), this::replace);
            if (lost) {
                collector.gap(schemas.tables(), "the changes of a committed transaction could not be published");
            }
            writer.accept(collector);
            assembler.finish();
            lost = false;
        } catch (RuntimeException | Error failure) {
            lost = true;
            throw failure;
        } finally {
            served.advanceTo(ticket);
        }
    }

    /** Publishes the gap for a lost transaction, if no later one has. */
    public void reportLoss() {
        if (lost) {
            publish(ticket(), collector -> {});
        }
    }

    private @Nullable SqliteCatalog replace(SchemaStep step) {
        SqliteCatalog known = step.attachment().file().published();
        if (step.catalog().sameAs(known)) {
            return null;
        }
        schemas.publish(step.attachment(), step.catalog());
        captureRules.committed(step.attachment(), step.catalog());
        if (known != null) {
            clock.tick();
        }
        return destination.takesOver(step) ? null : known;
    }

    /** Waits for the transactions that have committed so far. */
    public void catchUp() {
        served.awaitUninterruptibly(tickets.get());
    }

    public boolean catchUp(Deadline deadline) {
        return served.await(tickets.get(), deadline);
    }
}

package dev.observer.internal.sqlite;

import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.delivery.Assembler;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.schema.SchemaClock;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets committed transactions into the backlog one at a time, in commit order. A transaction takes its ticket while it
 * holds the write lock and uses it afterwards, so a turn never waits for the database or for a listener.
 */
final class Publisher {

    private final long epoch;
    private final int maxBatchSize;
    private final Shared shared;
    private final PublishedSchemas schemas;
    private final SchemaClock clock;
    private final Destination destination;
    private final AtomicLong tickets = new AtomicLong();
    private final Progress served = new Progress();

    /** A transaction could not be published, and at that time there may have been no memory even to say so. */
    private volatile boolean lost;

    /** Where transactions go, each in its turn. */
    interface Destination {

        void accept(Chunk chunk);

        /** A schema has been found or made. True if the destination publishes the difference itself. */
        boolean takesOver(Step step);
    }

    Publisher(
            long epoch,
            int maxBatchSize,
            Shared shared,
            PublishedSchemas schemas,
            SchemaClock clock,
            Destination destination) {
        this.epoch = epoch;
        this.maxBatchSize = maxBatchSize;
        this.shared = shared;
        this.schemas = schemas;
        this.clock = clock;
        this.destination = destination;
    }

    /** Every ticket must be used, or all later ones wait for ever. */
    long ticket() {
        return tickets.incrementAndGet();
    }

    void publish(long ticket, Consumer<Draft> writer) {
        served.awaitUninterruptibly(ticket - 1);
        try {
            Assembler assembler = new Assembler(epoch, ticket, maxBatchSize, destination::accept);
            Draft draft = new Draft(assembler, shared.rules(), this::replace);
            if (lost) {
                draft.gap(schemas.tables(), "the changes of a committed transaction could not be published");
            }
            writer.accept(draft);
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
    void reportLoss() {
        if (lost) {
            publish(ticket(), draft -> {});
        }
    }

    private @Nullable Catalog replace(Step step) {
        Catalog known = step.attachment().file().published();
        if (step.catalog().sameAs(known)) {
            return null;
        }
        schemas.publish(step.attachment(), step.catalog());
        if (known != null) {
            clock.tick();
        }
        return destination.takesOver(step) ? null : known;
    }

    /** Waits for the transactions that have committed so far. */
    void catchUp() {
        served.awaitUninterruptibly(tickets.get());
    }

    boolean catchUp(Deadline deadline) {
        return served.await(tickets.get(), deadline);
    }
}

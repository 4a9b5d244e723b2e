package dev.observer.internal.sqlite;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.delivery.Assembler;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.delivery.Entry;
import dev.observer.internal.delivery.Recent;
import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets committed transactions into the backlog one at a time, in commit order. A transaction takes its ticket while it
 * holds the write lock and uses it afterwards, so a turn never waits for the database or for a listener.
 */
final class Publisher {

    private final CaptureContext context;
    private final Shared shared;
    private final long epoch = new SecureRandom().nextLong();
    private final AtomicLong tickets = new AtomicLong();
    private final Progress served = new Progress();
    private final Recent recent;

    /** A transaction could not be published, and at that time there may have been no memory even to say so. */
    private volatile boolean lost;

    Publisher(CaptureContext context, Shared shared) {
        this.context = context;
        this.shared = shared;
        this.recent = new Recent(epoch, context.settings().delivery().bufferSize() / 8, shared.names().naming());
    }

    Recent recent() {
        return recent;
    }

    /** Every ticket must be used, or all later ones wait for ever. */
    long ticket() {
        return tickets.incrementAndGet();
    }

    void publish(long ticket, Consumer<Draft> writer) {
        served.awaitUninterruptibly(ticket - 1);
        try {
            Assembler assembler = new Assembler(epoch, ticket, shared.maxBatchSize(), this::accept);
            Draft draft = new Draft(assembler, shared.rules(), this::replace);
            if (lost) {
                draft.gap(shared.knownTables(), "the changes of a committed transaction could not be published");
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

    // With a log in the file only gaps and attached databases' DDL come this way, and must reach every process.
    private void accept(Chunk chunk) {
        Journal journal = shared.journal();
        if (!journal.exists() || chunk.entries().stream().anyMatch(Entry.Change.class::isInstance)) {
            recent.add(chunk);
            context.backlog().add(chunk);
            return;
        }
        journal.logLater(
                chunk,
                draft -> chunk.entries().forEach(entry -> {
                    if (entry instanceof Entry.Reshape reshape) {
                        draft.add(reshape.at(draft.nextOrdinal()));
                    } else {
                        draft.gap(entry.tables(), ((Entry.Gap) entry).reason());
                    }
                }));
    }

    private @Nullable Catalog replace(Step step) {
        DatabaseFile file = step.attachment().file();
        Catalog known = file.published();
        if (step.catalog().sameAs(known)) {
            return null;
        }
        file.publish(step.catalog());
        shared.know(step.attachment());
        if (known != null) {
            context.clock().tick();
        }
        Journal journal = shared.journal();
        if (step.attachment().isMain() && step.catalog().hasLog()) {
            journal.found();
            if (journal.isOn()) {
                // Any write to the log first compares the schema with the one that the log has told of.
                journal.logLater("schema", draft -> {});
                return null;
            }
        }
        return known;
    }

    /** Waits for the transactions that have committed so far. */
    void catchUp() {
        served.awaitUninterruptibly(tickets.get());
    }

    boolean catchUp(Deadline deadline) {
        return served.await(tickets.get(), deadline);
    }
}

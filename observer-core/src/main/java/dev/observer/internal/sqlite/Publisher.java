package dev.observer.internal.sqlite;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.delivery.Assembler;
import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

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

    Publisher(CaptureContext context, Shared shared) {
        this.context = context;
        this.shared = shared;
    }

    /** Every ticket must be used, or all later ones wait for ever. */
    long ticket() {
        return tickets.incrementAndGet();
    }

    void publish(long ticket, Consumer<Draft> writer) {
        served.awaitUninterruptibly(ticket - 1);
        try {
            Assembler assembler =
                    new Assembler(epoch, ticket, context.settings().delivery().maxBatchSize(), context.backlog()::add);
            writer.accept(new Draft(assembler, shared.rules(), context.clock()));
            assembler.finish();
        } finally {
            served.advanceTo(ticket);
        }
    }

    /** Waits for the transactions that have committed so far. */
    void catchUp() {
        served.awaitUninterruptibly(tickets.get());
    }

    boolean catchUp(Deadline deadline) {
        return served.await(tickets.get(), deadline);
    }
}

package dev.observer.internal.relay;

import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Moves one term's transactions from the decoder to the store. A commit on a quiet system is stored at once. Under load
 * commits gather first, since each store costs the server a commit of its own.
 */
final class Batcher<P, E> {

    /** No write is much larger, so that neither the heap nor the server's packet limit bounds a transaction. */
    static final long PART_BYTES = 512L << 10;

    private static final Duration MAINTAIN_EVERY = Duration.ofSeconds(1);

    private final Decoder<P, E> decoder;
    private final RelayStore<P, E> store;
    private final Duration gatherFor;

    private List<RelayStore.Transaction<P, E>> batch = new ArrayList<>();
    private long batchBytes;

    /** Null while nothing waits to be stored. */
    private @Nullable P position;

    private List<E> open = new ArrayList<>();
    private long openBytes;
    private boolean hasParts;
    private boolean hasStoredChanges;

    private Deadline gathered = Deadline.after(Duration.ZERO);
    private Deadline maintenance = Deadline.after(MAINTAIN_EVERY);

    Batcher(Term<P, E> term, Duration gatherFor) {
        this.decoder = term.decoder();
        this.store = term.store();
        this.gatherFor = gatherFor;
    }

    /** Takes one step. True if it has stored a place. */
    boolean step() throws SQLException, InterruptedException {
        if (maintenance.hasPassed()) {
            store.maintain();
            maintenance = Deadline.after(MAINTAIN_EVERY);
        }
        Decoded<P, E> next = position == null ? decoder.read() : decoder.poll();
        if (next != null) {
            take(next);
            return batchBytes >= PART_BYTES && flush();
        }
        if (position == null) {
            return false;
        }
        if (gathered.hasPassed()) {
            return flush();
        }
        TimeUnit.NANOSECONDS.sleep(gathered.nanosLeft());
        return false;
    }

    /** A place alone shows no progress, since a term may begin by storing the old one again. */
    boolean hasStoredChanges() {
        return hasStoredChanges;
    }

    private void take(Decoded<P, E> next) throws SQLException, InterruptedException {
        if (next instanceof Decoded.Item<P, E> item) {
            add(item);
        } else if (next instanceof Decoded.Commit<P, E> commit) {
            commit(commit.position(), commit.barrier());
        } else {
            rollBack();
            if (next instanceof Decoded.Gap<P, E> gap) {
                open.addAll(gap.entries());
                commit(gap.position(), true);
            }
        }
    }

    // A part is cut only when another item follows, so that the end of the transaction has entries.
    private void add(Decoded.Item<P, E> item) throws SQLException, InterruptedException {
        if (openBytes >= PART_BYTES) {
            flush();
            store.storePart(takeOpen());
            hasParts = true;
        }
        open.add(item.entry());
        openBytes += item.size();
    }

    private void commit(P end, boolean barrier) {
        boolean empty = open.isEmpty();
        if (!empty) {
            batchBytes += openBytes;
            batch.add(new RelayStore.Transaction<>(end, takeOpen()));
            hasParts = false;
        }
        if (!empty || barrier || position != null) {
            position = end;
        }
        if (barrier) {
            gathered = Deadline.after(Duration.ZERO);
        }
    }

    // What has gathered may begin with parts of its own, but then no later transaction has any yet.
    private void rollBack() throws SQLException {
        takeOpen();
        if (hasParts) {
            hasParts = false;
            store.discardParts();
        }
    }

    private List<E> takeOpen() {
        List<E> entries = open;
        open = new ArrayList<>();
        openBytes = 0;
        return entries;
    }

    private boolean flush() throws SQLException, InterruptedException {
        P end = position;
        if (end == null) {
            return false;
        }
        List<RelayStore.Transaction<P, E>> transactions = batch;
        batch = new ArrayList<>();
        batchBytes = 0;
        position = null;
        store.store(transactions, end);
        hasStoredChanges |= !transactions.isEmpty();
        decoder.acknowledge(end);
        gathered = Deadline.after(transactions.size() > 1 ? gatherFor : Duration.ZERO);
        return true;
    }
}

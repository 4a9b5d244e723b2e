package dev.observer.internal.durable;

import dev.observer.Operation;
import dev.observer.internal.delivery.Lineage;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds out that a listener only feeds itself. Now and then a call's writes get a {@link Lineage}, and the writes that those
 * lead to inherit it. Any thread may use it.
 */
public final class FeedbackLoops {

    private static final int MOST_ROUNDS = 100;

    /** A loop that multiplies its rows would never get that far. From this round on, its changes are counted. */
    private static final int MANY_ROUNDS = 8;

    private static final int MOST_INSERTS = 1_000;
    private static final int MOST_CHANGES = 50_000;

    private static final int CALLS_BETWEEN_SAMPLES = 3;
    private static final Duration BETWEEN_SAMPLES = Duration.ofSeconds(1);
    private static final int MOST_LINEAGES = 1_000;

    private final String consumer;
    /** An older lineage is passed over, so that an operator's resume starts the count again. */
    private final long since = System.currentTimeMillis();

    private final Map<Long, Growth> growth = new HashMap<>();
    private Deadline nextSample = Deadline.after(Duration.ZERO);
    private int calls;

    private static final class Growth {
        private int inserts;
        private int changes;
    }

    FeedbackLoops(String consumer) {
        this.consumer = consumer;
    }

    /** What a call with these chunks passes on to its writes, which may be due to any of them. */
    public synchronized @Nullable Lineage lineageOfCall(List<Chunk> piece) {
        List<Optional<Lineage>> causes = piece.stream().map(this::lineageOf).toList();
        if (causes.stream().allMatch(Optional::isPresent)) {
            return causes.stream()
                    .flatMap(Optional::stream)
                    .min(Comparator.comparingInt(lineage -> lineage.rounds(consumer)))
                    .orElseThrow()
                    .through(consumer);
        }
        if (++calls < CALLS_BETWEEN_SAMPLES || !nextSample.hasPassed()) {
            return null;
        }
        calls = 0;
        nextSample = Deadline.after(BETWEEN_SAMPLES);
        return new Lineage(System.currentTimeMillis(), Map.of(consumer, 1));
    }

    /** Why the listener must be paused before this chunk, if it must. */
    public synchronized Optional<String> loopAt(Chunk chunk) {
        return lineageOf(chunk)
                .filter(lineage -> isEndless(lineage, chunk))
                .map(lineage -> "it has heard its own writes to "
                        + chunk.entries().stream()
                                .flatMap(entry -> entry.tables().stream())
                                .distinct()
                                .toList()
                        + ", and written again, " + lineage.rounds(consumer) + " times in a row."
                        + " Name that table in excludeTables, or write only what differs; then resume it.");
    }

    private boolean isEndless(Lineage lineage, Chunk chunk) {
        int rounds = lineage.rounds(consumer);
        if (rounds < MANY_ROUNDS) {
            return false;
        }
        if (growth.size() > MOST_LINEAGES) {
            growth.clear();
        }
        Growth grown = growth.computeIfAbsent(lineage.began(), began -> new Growth());
        for (Entry entry : chunk.entries()) {
            grown.changes++;
            grown.inserts += entry instanceof Entry.Change change && change.operation() == Operation.INSERT ? 1 : 0;
        }
        return rounds >= MOST_ROUNDS || grown.inserts > MOST_INSERTS || grown.changes > MOST_CHANGES;
    }

    private Optional<Lineage> lineageOf(Chunk chunk) {
        return chunk.lastEntry() instanceof Entry.Change change
                ? Lineage.in(change.context()).filter(lineage -> lineage.began() >= since)
                : Optional.empty();
    }
}

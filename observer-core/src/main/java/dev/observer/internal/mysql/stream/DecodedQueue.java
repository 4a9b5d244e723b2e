package dev.observer.internal.mysql.stream;

import dev.observer.Operation;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.mysql.cascade.CascadeReach.Effect;
import dev.observer.internal.mysql.log.Checkpoint;
import dev.observer.internal.relay.Decoded;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What has been decoded and waits for the relay. It numbers a transaction's entries. */
final class DecodedQueue {

    /** An entry's size on the heap, apart from its values. */
    private static final int OVERHEAD = 160;

    private final Deque<Decoded<Checkpoint, MarkedEntry>> queue = new ArrayDeque<>();
    private final Set<TableName> missed = new HashSet<>();
    private final Set<Effect> missedEffects = new HashSet<>();
    private final Consumer<Collection<TableName>> unknown;
    private long marker;
    private long ordinal;
    private Map<String, String> countedContext = Map.of();

    /** {@code unknown} is told of the tables in which anything may have happened. */
    DecodedQueue(long marker, Consumer<Collection<TableName>> unknown) {
        this.unknown = unknown;
        this.marker = marker;
    }

    /**
     * The log has whole seconds. Within one, the time of reading is close to the truth while the relay keeps up, and is the
     * latest that it can have been otherwise.
     */
    static Instant timeOf(long seconds) {
        long millis = Math.max(0, Math.min(999, System.currentTimeMillis() - seconds * 1000));
        return Instant.ofEpochSecond(seconds, millis * 1_000_000);
    }

    long marker() {
        return marker;
    }

    void passMarker(long number) {
        marker = number;
    }

    @Nullable
    Decoded<Checkpoint, MarkedEntry> poll() {
        return queue.poll();
    }

    /** {@code entry} is given its ordinal. */
    @SuppressWarnings("ReferenceEquality")
    void add(LongFunction<Entry> entry, long valueBytes) {
        ordinal += 2;
        Entry made = entry.apply(ordinal);
        long size = OVERHEAD + valueBytes;
        // The rows that follow a context share it, so it counts once.
        if (made instanceof Entry.Change change && change.context() != countedContext) {
            countedContext = change.context();
            size += HeapSize.of(countedContext);
        }
        queue.add(new Decoded.Item<>(new MarkedEntry(made, marker), size));
    }

    /** Each table is named once in a transaction, since listeners read it again only after the commit. */
    void gap(Collection<TableName> tables, String reason) {
        if (!tables.isEmpty()) {
            unknown.accept(tables);
        }
        List<TableName> fresh = tables.stream().filter(missed::add).toList();
        if (!fresh.isEmpty()) {
            add(number -> new Entry.Gap(number, Instant.now(), fresh, reason), 0);
        }
    }

    /** A gap in which only this can have happened. */
    void cascadeGap(Collection<Effect> effects, String reason) {
        Map<TableName, Set<Operation>> fresh = effects.stream()
                .filter(effect -> !missed.contains(effect.table()) && missedEffects.add(effect))
                .collect(Collectors.groupingBy(
                        Effect::table, Collectors.mapping(Effect::operation, Collectors.toSet())));
        List<TableName> tables = fresh.keySet().stream()
                .sorted(Comparator.comparing(TableName::toString))
                .toList();
        if (!tables.isEmpty()) {
            add(number -> new Entry.Gap(number, Instant.now(), tables, reason, fresh), 0);
        }
    }

    boolean hasEntries() {
        return ordinal > 0;
    }

    void end(Decoded<Checkpoint, MarkedEntry> end) {
        queue.add(end);
        ordinal = 0;
        missed.clear();
        missedEffects.clear();
    }
}

package dev.observer.internal.durable.listener;

import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.internal.delivery.Concurrency;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Ordering;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How a durable listener is called with several row changes at once. */
public record Parallelism(Concurrency concurrency, Ordering ordering, Events events) {

    /** The keys of a chunk of one entry; or null if it must wait for all before it, and all after it for it. */
    @Nullable
    Set<Object> keysOf(Chunk chunk) {
        if (!(chunk.lastEntry() instanceof Entry.Change change) || change.operation() == Operation.TRUNCATE) {
            return null;
        }
        Set<Object> keys = new HashSet<>(ordering.keysOf((RowChange) events.of(chunk, change)));
        if (change.operation() == Operation.UPDATE) {
            // It may have moved the row from one key to another.
            Entry unmoved = new Entry.Change(
                    change.ordinal(),
                    change.at(),
                    change.layout(),
                    Operation.UPDATE,
                    change.before(),
                    change.before(),
                    change.rowId(),
                    change.context());
            keys.addAll(ordering.keysOf((RowChange) events.of(chunk, unmoved)));
        }
        return keys.contains(Ordering.ALL) ? null : keys;
    }
}

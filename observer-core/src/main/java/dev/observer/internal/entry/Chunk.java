package dev.observer.internal.entry;

import dev.observer.Position;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

/**
 * A transaction's entries, or a part of them. It is never empty.
 *
 * @param last whether the transaction ends here
 * @param size an estimate of its bytes on the heap
 */
public record Chunk(long epoch, long transaction, List<Entry> entries, boolean last, long size) {

    /** A gap that stands by itself, at a place that has no entry of its own. */
    public static Chunk ofGap(LogPosition position, Collection<TableName> tables, String reason) {
        Entry gap = new Entry.Gap(position.ordinal(), Instant.now(), List.copyOf(tables), reason);
        return new Chunk(position.epoch(), position.transaction(), List.of(gap), true, 0);
    }

    public Position position(Entry entry) {
        return new LogPosition(epoch, transaction, entry.ordinal()).position();
    }

    /** Some of its entries. */
    public Chunk with(List<Entry> some, boolean endsTransaction) {
        return new Chunk(epoch, transaction, some, endsTransaction, size);
    }

    public Entry lastEntry() {
        return entries.get(entries.size() - 1);
    }
}

package dev.observer.internal.entry;

import dev.observer.Position;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;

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

    /** The chunks with others in place of each entry, or none. A transaction whose last chunk is emptied ends earlier. */
    public static List<Chunk> replacingEntries(List<Chunk> chunks, BiFunction<Chunk, Entry, List<Entry>> replacement) {
        List<Chunk> kept = new ArrayList<>();
        for (Chunk chunk : chunks) {
            List<Entry> entries = new ArrayList<>();
            chunk.entries.forEach(entry -> entries.addAll(replacement.apply(chunk, entry)));
            int last = kept.size() - 1;
            if (!entries.isEmpty()) {
                kept.add(chunk.with(entries, chunk.last));
            } else if (last >= 0 && kept.get(last).transaction == chunk.transaction) {
                kept.set(last, kept.get(last).with(kept.get(last).entries, chunk.last));
            }
        }
        return kept;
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

package dev.observer.internal.entry;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A list of entries, numbered from 1, of which only the first are on the heap. */
final class HeldEntries implements AutoCloseable {

    private static final long HEAP_BYTES = 4L << 20;

    private final List<Entry> first = new ArrayList<>();
    private final HeapSize size = new HeapSize();
    private final ScratchSpace bodies = new ScratchSpace();

    /** For each entry, where its body is and where the body is that holds its context. */
    private final ScratchSpace offsets = new ScratchSpace();

    private long count;
    private long end;
    private Map<String, String> context = Map.of();
    private long contextAt = -1;

    /** Returns its number. */
    long add(Entry entry) {
        count++;
        if (size.bytes() < HEAP_BYTES) {
            size.add(entry);
            first.add(entry);
            return count;
        }
        Entry stored = entry;
        if (entry instanceof Entry.Change change) {
            // A context may be far larger than a row.
            if (contextAt >= 0 && change.context().equals(context)) {
                stored = with(change, Map.of());
            } else {
                context = change.context();
                contextAt = end;
            }
        }
        offsets.set(2 * count, end);
        offsets.set(2 * count + 1, contextAt);
        end = bodies.write(end, ChunkCodec.encode(new Chunk(0, 0, List.of(stored), true, 0)));
        return count;
    }

    Entry get(long number) {
        if (number <= first.size()) {
            return first.get((int) number - 1);
        }
        Entry entry = read(offsets.get(2 * number));
        if (!(entry instanceof Entry.Change change)) {
            return entry;
        }
        long at = offsets.get(2 * number + 1);
        if (at != contextAt) {
            context = ((Entry.Change) read(at)).context();
            contextAt = at;
        }
        return with(change, context);
    }

    long count() {
        return count;
    }

    private Entry read(long index) {
        return ChunkCodec.decode(bodies.read(index)).lastEntry();
    }

    private static Entry with(Entry.Change change, Map<String, String> context) {
        return new Entry.Change(
                change.ordinal(),
                change.at(),
                change.layout(),
                change.operation(),
                change.before(),
                change.after(),
                change.rowId(),
                context);
    }

    @Override
    public void close() {
        bodies.close();
        offsets.close();
    }
}

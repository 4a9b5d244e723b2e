package dev.observer.internal.entry;

import dev.observer.Operation;
import dev.observer.internal.schema.Layout;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A list of entries, numbered from 1, of which only the first are on the heap. */
final class HeldEntries implements AutoCloseable {

    private static final long HEAP_BYTES = 4L << 20;

    private final List<Entry> first = new ArrayList<>();
    private final HeapSize size = new HeapSize();
    private final ScratchSpace bodies = new ScratchSpace();

    private final ScratchSpace offsets = new ScratchSpace();

    /** A layout is larger than most rows, so a body has only its number. */
    private final List<Layout> layouts = new ArrayList<>();

    private final Map<Layout, Long> layoutNumbers = new HashMap<>();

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
        List<?> fields = entry instanceof Entry.Change change
                ? fields(change)
                : List.of(ChunkCodec.encode(new Chunk(0, 0, List.of(entry), true, 0)));
        offsets.set(count, write(fields));
        return count;
    }

    private List<?> fields(Entry.Change change) {
        // A context may be far larger than a row.
        if (contextAt < 0 || !change.context().equals(context)) {
            context = change.context();
            contextAt = write(List.of(context.entrySet().stream()
                    .map(pair -> List.of(pair.getKey(), pair.getValue()))
                    .toList()));
        }
        if (layoutNumbers.putIfAbsent(change.layout(), (long) layouts.size()) == null) {
            layouts.add(change.layout());
        }
        return Arrays.asList(
                change.ordinal(),
                change.at().getEpochSecond(),
                change.at().getLong(ChronoField.NANO_OF_SECOND),
                layoutNumbers.get(change.layout()),
                change.operation().name(),
                change.before() == null ? null : Arrays.asList(change.before()),
                change.after() == null ? null : Arrays.asList(change.after()),
                change.rowId(),
                contextAt);
    }

    /** Returns where they are. */
    private long write(List<?> fields) {
        long start = end;
        end = bodies.write(start, Fields.encode(fields));
        return start;
    }

    Entry get(long number) {
        if (number <= first.size()) {
            return first.get((int) number - 1);
        }
        Fields fields = Fields.decode(bodies.read(offsets.get(number)));
        if (fields.at(0) instanceof byte[] chunk) {
            return ChunkCodec.decode(chunk).lastEntry();
        }
        if (fields.number(8) != contextAt) {
            contextAt = fields.number(8);
            context = Contexts.shared(Fields.decode(bodies.read(contextAt)).nested(0).stream()
                    .collect(Collectors.toMap(pair -> pair.text(0), pair -> pair.text(1))));
        }
        return new Entry.Change(
                fields.number(0),
                Instant.ofEpochSecond(fields.number(1), fields.number(2)),
                layouts.get((int) fields.number(3)),
                Operation.valueOf(fields.text(4)),
                fields.at(5) instanceof List<?> before ? before.toArray() : null,
                fields.at(6) instanceof List<?> after ? after.toArray() : null,
                (Long) fields.at(7),
                context);
    }

    long count() {
        return count;
    }

    @Override
    public void close() {
        bodies.close();
        offsets.close();
    }
}

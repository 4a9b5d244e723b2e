package dev.observer.internal.delivery;

import dev.observer.internal.config.Selection;
import dev.observer.internal.schema.Naming;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The history of a database that stores no log: its latest chunks, in memory. */
public final class Recent implements History {
    private final long capacity;
    private final Naming naming;
    private final Deque<Chunk> chunks = new ArrayDeque<>();
    private Place start;
    private long size;

    public Recent(long epoch, long capacity, Naming naming) {
        this.start = Place.after(epoch, 0);
        this.capacity = capacity;
        this.naming = naming;
    }

    public synchronized void add(Chunk chunk) {
        chunks.add(chunk);
        size += chunk.size();
        while (size > capacity) {
            Chunk oldest = chunks.remove();
            size -= oldest.size();
            start = Place.after(oldest);
        }
    }

    @Override
    public synchronized Place end() {
        return chunks.isEmpty() ? start : Place.after(chunks.getLast());
    }

    @Override
    public @Nullable Place read(Place after, Selection selection, Predicate<Chunk> reader) {
        List<Chunk> kept;
        Place end;
        synchronized (this) {
            end = end();
            if (!after.covers(start) || !end.covers(after)) {
                return null;
            }
            kept = List.copyOf(chunks);
        }
        Narrowing narrowing = new Narrowing(selection, naming);
        for (Chunk chunk : kept) {
            List<Entry> entries = after.covers(Place.after(chunk))
                    ? List.of()
                    : chunk.entries().stream()
                            .map(narrowing::of)
                            .filter(Objects::nonNull)
                            .toList();
            if (!entries.isEmpty() && !reader.test(chunk.with(entries, chunk.last()))) {
                return Place.after(chunk);
            }
        }
        return end;
    }
}

package dev.observer.internal.log;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.EntryFilter;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Selection;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The history of a database that stores no log: its latest chunks, in memory. */
public final class MemoryHistory implements History {
    private final long capacity;
    private final Naming naming;
    private final Deque<Chunk> chunks = new ArrayDeque<>();
    private LogPosition start;
    private long size;

    /** It has all that was written from then on. */
    private Instant since = Instant.now().truncatedTo(ChronoUnit.MILLIS);

    public MemoryHistory(long epoch, long capacity, Naming naming) {
        this.start = LogPosition.after(epoch, 0);
        this.capacity = capacity;
        this.naming = naming;
    }

    public synchronized void add(Chunk chunk) {
        chunks.add(chunk);
        size += chunk.size();
        while (size > capacity) {
            Chunk oldest = chunks.remove();
            size -= oldest.size();
            start = LogPosition.after(oldest);
            Instant written = oldest.lastEntry().at().plusMillis(1);
            since = written.isAfter(since) ? written : since;
        }
    }

    @Override
    public synchronized @Nullable LogPosition storedBefore(Instant time, Duration retention) {
        return time.isBefore(since) ? null : start;
    }

    @Override
    public synchronized LogPosition end() {
        return chunks.isEmpty() ? start : LogPosition.after(chunks.getLast());
    }

    @Override
    public @Nullable LogPosition read(LogPosition after, Selection selection, int wanted, Predicate<Chunk> reader) {
        List<Chunk> kept;
        LogPosition end;
        synchronized (this) {
            end = end();
            if (!after.covers(start) || !end.covers(after)) {
                return null;
            }
            kept = List.copyOf(chunks);
        }
        EntryFilter entryFilter = new EntryFilter(selection, naming);
        for (Chunk chunk : kept) {
            List<Entry> entries = after.covers(LogPosition.after(chunk))
                    ? List.of()
                    : chunk.entries().stream()
                            .map(entryFilter::of)
                            .filter(Objects::nonNull)
                            .toList();
            if (!entries.isEmpty() && !reader.test(chunk.with(entries, chunk.last()))) {
                return LogPosition.after(chunk);
            }
        }
        return end;
    }
}

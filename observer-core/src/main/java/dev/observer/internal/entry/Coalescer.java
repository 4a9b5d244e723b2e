package dev.observer.internal.entry;

import dev.observer.internal.schema.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns a log's chunks into chunks with the net change of each row in each transaction, within a bounded heap. */
public final class Coalescer {

    private final int maxRows;
    private final Predicate<Entry> wanted;
    private final Deque<Chunk> input = new ArrayDeque<>();
    private final Deque<Chunk> output = new ArrayDeque<>();
    private final Set<TableName> tables = new LinkedHashSet<>();
    private @Nullable LogPosition cursor;
    private @Nullable Held held;

    public Coalescer(int maxRows, Predicate<Entry> wanted) {
        this.maxRows = maxRows;
        this.wanted = wanted;
    }

    /** Drops what it holds, and will give only what lies after this place. Returns where the log must be read from for that. */
    public LogPosition resumeAfter(LogPosition position) {
        clear();
        cursor = position;
        return LogPosition.after(position.epoch(), position.passed());
    }

    public void add(List<Chunk> chunks) {
        input.addAll(chunks);
    }

    /** No more will come of the transaction that it holds. Call it once {@link #next} has nothing left. */
    public void endTransaction() {
        if (held != null) {
            held.end(true);
        }
    }

    /** About a batch of net changes. It is empty once more must be added. */
    public List<Chunk> next() {
        List<Chunk> batch = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        while (rows < maxRows && bytes < ChunkAssembler.LARGEST_PART) {
            Chunk chunk = output.poll();
            if (chunk != null) {
                batch.add(chunk);
                rows += chunk.entries().size();
                bytes += chunk.size();
            } else if (held != null && held.ended) {
                held = held.giveOne() ? held : null;
            } else if (!input.isEmpty()) {
                take(input.element());
            } else {
                break;
            }
        }
        return batch;
    }

    private void take(Chunk chunk) {
        Entry first = chunk.entries().get(0);
        boolean gapAlone = chunk.entries().size() == 1 && first instanceof Entry.Gap;
        if (held != null && !held.goesOnWith(chunk)) {
            held.end(!gapAlone);
            return;
        }
        input.remove();
        if (held == null && gapAlone && (chunk.last() || first.ordinal() == LogPosition.END)) {
            output.add(chunk);
            return;
        }
        for (Entry entry : chunk.entries()) {
            if (wanted.test(entry)) {
                if (held == null) {
                    tables.clear();
                    held = new Held(chunk);
                }
                tables.addAll(entry.tables());
                held.add(entry);
            }
        }
        if (chunk.last()) {
            endTransaction();
        }
    }

    /** Drops what it holds, and returns the tables of which that may have had changes. */
    public Set<TableName> clear() {
        Set<TableName> lost = new LinkedHashSet<>(tables);
        if (held != null) {
            held.entries.close();
        }
        held = null;
        tables.clear();
        input.clear();
        output.clear();
        return lost;
    }

    /** The transaction that is being taken in, or given out. */
    private final class Held {
        private final long epoch;
        private final long transaction;
        private final NetTransaction entries = new NetTransaction();
        private final ChunkAssembler assembler;
        private long lastOrdinal;
        private boolean ended;
        private boolean whole;
        private long given;
        private long after = -1;
        private boolean asLogged;

        Held(Chunk first) {
            this.epoch = first.epoch();
            this.transaction = first.transaction();
            this.assembler = new ChunkAssembler(epoch, transaction, maxRows, output::add);
        }

        boolean goesOnWith(Chunk chunk) {
            long ordinal = chunk.entries().get(0).ordinal();
            return chunk.epoch() == epoch
                    && chunk.transaction() == transaction
                    && ordinal > lastOrdinal
                    && ordinal != LogPosition.END;
        }

        void add(Entry entry) {
            entries.add(entry);
            lastOrdinal = entry.ordinal();
        }

        void end(boolean isWhole) {
            ended = true;
            whole = isWhole;
            if (cursor != null && cursor.epoch() == epoch && cursor.transaction() == transaction) {
                after = cursor.ordinal();
                // Net changes would leave out what has since become of the rows that were delivered.
                asLogged = entries.isOnlyLogged(after);
            }
        }

        /** False if that was all. */
        boolean giveOne() {
            if (given < entries.count()) {
                given++;
                Entry entry = asLogged ? entries.logged(given) : entries.net(given);
                if (entry != null && entry.ordinal() > after) {
                    assembler.add(entry);
                }
                return true;
            }
            if (whole) {
                assembler.finish();
            } else {
                assembler.interrupt();
            }
            entries.close();
            return false;
        }
    }
}

package dev.observer.internal.entry;

import dev.observer.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Cuts one transaction's entries into chunks. */
public final class ChunkAssembler {

    /** Keeps a part of large values from taking the heap, whatever the batch size allows. */
    public static final long LARGEST_PART = 8L << 20;

    private final long epoch;
    private final long transaction;
    private final int maxRows;
    private final Consumer<Chunk> sink;
    private List<Entry> entries = new ArrayList<>();
    private int rows;
    private HeapSize size = new HeapSize();

    public ChunkAssembler(long epoch, long transaction, int maxRows, Consumer<Chunk> sink) {
        this.epoch = epoch;
        this.transaction = transaction;
        this.maxRows = maxRows;
        this.sink = sink;
    }

    public void add(Entry entry) {
        if (entry instanceof Entry.Change change) {
            if (movesBareKey(change)) {
                // With no "before", an update could not tell which key has gone.
                add(change.asDelete());
                add(change.asInsert());
                return;
            }
            // A part is cut only when another row follows, so that the final part has rows and knows that it is final.
            if (isFull()) {
                emit(false);
            }
            rows++;
        }
        size.add(entry);
        entries.add(entry);
    }

    /** Whether another row would begin a new chunk. */
    public boolean isFull() {
        return rows >= maxRows || (rows > 0 && bytes() >= LARGEST_PART);
    }

    /** Those of the entries that it has yet to hand on. */
    public long bytes() {
        return size.bytes();
    }

    /** Ends the transaction. One with no entries leaves no trace. */
    public void finish() {
        if (!entries.isEmpty()) {
            emit(true);
        }
    }

    /** Hands on what it has of a transaction whose end is lost. */
    public void interrupt() {
        if (!entries.isEmpty()) {
            emit(false);
        }
    }

    private void emit(boolean last) {
        Chunk chunk = new Chunk(epoch, transaction, entries, last, size.bytes() + 160);
        entries = new ArrayList<>();
        rows = 0;
        size = new HeapSize();
        sink.accept(chunk);
    }

    private static boolean movesBareKey(Entry.Change change) {
        return change.layout().keysOnly()
                && change.operation() == Operation.UPDATE
                && !Arrays.deepEquals(change.before(), change.after());
    }
}

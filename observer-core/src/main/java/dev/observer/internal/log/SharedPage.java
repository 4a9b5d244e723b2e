package dev.observer.internal.log;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.log.ChangeLog.Part;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A stretch of the log in memory, with no part missing or damaged. */
final class SharedPage {

    private static final int PART_BYTES = 80;

    private final PartOffset start;
    private final Selection selection;
    private final List<Part> parts;
    private final List<Part> outline = new ArrayList<>();
    private final Set<TableName> tables = new HashSet<>();
    private final long bytes;
    private final long readAt = System.nanoTime();
    private final long pausesStoredBy;

    /** Where a feed goes on: after an offset in a transaction. */
    record PartOffset(long transaction, long offset) implements Comparable<PartOffset> {

        static PartOffset of(ChangeLog.Request request) {
            return new PartOffset(request.transaction(), request.offset());
        }

        static PartOffset after(Part part) {
            return part.state() == Part.State.MORE
                    ? new PartOffset(part.transaction(), part.offset())
                    : new PartOffset(part.transaction() + 1, ChangeLog.START);
        }

        boolean isBefore(Part part) {
            return part.transaction() > transaction || (part.transaction() == transaction && part.offset() > offset);
        }

        @Override
        public int compareTo(PartOffset other) {
            return transaction != other.transaction
                    ? Long.compare(transaction, other.transaction)
                    : Long.compare(offset, other.offset);
        }
    }

    private SharedPage(PartOffset start, Selection selection, List<Part> parts, long pausesStoredBy) {
        this.pausesStoredBy = pausesStoredBy;
        this.start = start;
        this.selection = selection;
        this.parts = parts;
        HeapSize size = new HeapSize();
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            for (Entry entry : part.entries()) {
                size.add(entry);
                tables.addAll(entry.tables());
            }
            if (part.state() == Part.State.LAST || i == parts.size() - 1) {
                outline.add(part.with(List.of()));
            }
        }
        this.bytes = size.bytes() + (long) PART_BYTES * (parts.size() + outline.size());
    }

    /** Null if the page is empty, is not whole, or holds only for the selection that it was read with. */
    static @Nullable SharedPage of(ChangeLog.Request request, ChangeLog.Page page, long pausesStoredBy) {
        List<Part> parts = new ArrayList<>(page.parts().size());
        long expected = request.transaction();
        for (Part part : page.parts()) {
            if (part.transaction() < request.transaction()) {
                continue;
            }
            if (part.transaction() != expected || part.state() == Part.State.DAMAGED) {
                return null;
            }
            parts.add(part);
            expected += part.state() == Part.State.LAST ? 1 : 0;
        }
        return parts.isEmpty() || !page.narrowable() || page.bounds().prunedTo() >= request.transaction()
                ? null
                : new SharedPage(PartOffset.of(request), request.selection(), parts, pausesStoredBy);
    }

    PartOffset start() {
        return start;
    }

    PartOffset end() {
        return PartOffset.after(parts.get(parts.size() - 1));
    }

    Selection selection() {
        return selection;
    }

    Set<TableName> tables() {
        return tables;
    }

    long bytes() {
        return bytes;
    }

    long readAt() {
        return readAt;
    }

    /** By this moment of {@link System#nanoTime()}, every pause that came before its commits was stored. */
    long pausesStoredBy() {
        return pausesStoredBy;
    }

    boolean isOlderThan(Duration age) {
        return System.nanoTime() - readAt > age.toNanos();
    }

    List<Part> partsAfter(PartOffset from) {
        return after(from, parts);
    }

    /** For one who wants none of its tables: only each transaction's last part, and that without entries. */
    List<Part> outlineAfter(PartOffset from) {
        return after(from, outline);
    }

    private static List<Part> after(PartOffset from, List<Part> all) {
        int first = 0;
        while (first < all.size() && !from.isBefore(all.get(first))) {
            first++;
        }
        return all.subList(first, all.size());
    }
}

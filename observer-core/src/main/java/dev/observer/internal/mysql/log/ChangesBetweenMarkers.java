package dev.observer.internal.mysql.log;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.KeyOrder;
import dev.observer.internal.state.RowOverlay;
import dev.observer.internal.state.TableScan;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The last image of each row that was written between a view's markers. With them its tables are as of the second. */
final class ChangesBetweenMarkers {

    private static final long MOST_BYTES = 16L << 20;

    private final Set<Layout> layouts;
    private final Map<Layout, RowOverlay> overlays = new HashMap<>();
    private final HeapSize size = new HeapSize();

    private ChangesBetweenMarkers(Set<Layout> layouts) {
        this.layouts = layouts;
    }

    /**
     * Null if something happened that images cannot make up for: DDL, a gap, or a write to a table without a key.
     *
     * @param before a position before the first marker. The second must have been relayed
     */
    static @Nullable ChangesBetweenMarkers read(
            ChangeLog log, LogPosition before, ReadView view, Selection selection, Set<Layout> layouts)
            throws SQLException {
        ChangesBetweenMarkers changes = new ChangesBetweenMarkers(layouts);
        ChangeLog.Reader reader = log.newReader();
        long head = log.storedHead().transaction();
        long transaction = before.transaction() + 1;
        long offset = ChangeLog.START;
        while (transaction <= head && view.first() < view.second()) {
            ChangeLog.Page page =
                    reader.read(new ChangeLog.Request(transaction, offset, selection, 0, ChangeLog.Limit.FULL));
            if (page == null
                    || page.parts().isEmpty()
                    || page.bounds().epoch() != before.epoch()
                    || page.bounds().prunedTo() >= transaction) {
                return null;
            }
            for (ChangeLog.Part part : page.parts()) {
                if (part.stamp() >= view.second()) {
                    return changes;
                }
                if (part.state() == ChangeLog.Part.State.DAMAGED
                        || (part.stamp() >= view.first()
                                && !part.entries().stream().allMatch(changes::take))) {
                    return null;
                }
                boolean last = part.state() == ChangeLog.Part.State.LAST;
                transaction = part.transaction() + (last ? 1 : 0);
                offset = last ? ChangeLog.START : part.offset();
            }
        }
        return changes;
    }

    private boolean take(Entry entry) {
        if (layouts.stream().noneMatch(layout -> entry.tables().contains(layout.table()))) {
            return true;
        }
        size.add(entry);
        return size.bytes() <= MOST_BYTES
                && entry instanceof Entry.Change change
                && change.operation() != Operation.TRUNCATE
                && layouts.contains(change.layout())
                && overlays.computeIfAbsent(change.layout(), RowOverlay::new)
                        .overwrite(change.before(), change.after());
    }

    TableScan layOver(TableScan scan) {
        RowOverlay overlay = overlays.get(scan.layout());
        return overlay == null ? scan : new Overlaid(scan, overlay);
    }

    private record Overlaid(TableScan scan, RowOverlay overlay) implements TableScan {

        @Override
        public Layout layout() {
            return scan.layout();
        }

        @Override
        public @Nullable KeyOrder order() throws SQLException {
            return scan.order();
        }

        @Override
        public long estimateRows() throws SQLException {
            return scan.estimateRows();
        }

        @Override
        public void read(Rows rows) throws SQLException {
            overlay.apply(scan::read, rows);
        }

        @Override
        public void readInOrder(@Nullable List<Object> after, Rows rows) throws SQLException {
            overlay.applyInOrder(
                    found -> scan.readInOrder(after, found), requireNonNull(scan.order()), after, null, rows);
        }
    }
}

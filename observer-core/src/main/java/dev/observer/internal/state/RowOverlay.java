package dev.observer.internal.state;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.schema.Layout;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Changes to one table, which are laid over a read of its rows to show it as of another moment. */
public final class RowOverlay {

    private static final int HALF = KeyOrder.MOST_KEYS / 2;

    private final Layout layout;

    /** How many more of each row there are with the changes than without. */
    private final Map<Values, Integer> counts = new LinkedHashMap<>();

    /** By their keys, the rows that end like this whatever the read shows. Null for one that is gone. */
    private final Map<Values, @Nullable Values> last = new LinkedHashMap<>();

    /** Hands on the rows of one table. */
    public interface Scan {
        void run(TableScan.Rows rows) throws SQLException;
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Values(@Nullable Object[] all) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Values values && Arrays.deepEquals(all, values.all);
        }

        @Override
        public int hashCode() {
            return Arrays.deepHashCode(all);
        }
    }

    public RowOverlay(Layout layout) {
        this.layout = layout;
    }

    /** Notes a change, in any order. To undo one, give its rows the other way round. */
    public void replace(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        if (before != null) {
            counts.merge(new Values(before), -1, Integer::sum);
        }
        if (after != null) {
            counts.merge(new Values(after), 1, Integer::sum);
        }
    }

    /** Notes a change that the read may or may not have, in the order in which they were made. False if no key tells its row. */
    public boolean overwrite(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        if (before != null) {
            last.put(identity(before), null);
        }
        if (after != null) {
            last.put(identity(after), new Values(after));
        }
        return !layout.key().isEmpty()
                && (before == null || Keys.isExact(Keys.of(layout, before)))
                && (after == null || Keys.isExact(Keys.of(layout, after)));
    }

    /** Gives {@code rows} what the scan would have found with the changes. */
    public void apply(Scan scan, TableScan.Rows rows) throws SQLException {
        boolean[] wanted = {true};
        scan.run(withoutRemoved(row -> {
            wanted[0] = rows.add(row);
            return wanted[0];
        }));
        for (@Nullable Object[] row : added()) {
            wanted[0] = wanted[0] && rows.add(row);
        }
    }

    /** The same for a scan in key order, of the rows after one key and up to another. Null is no bound. */
    public void applyInOrder(
            Scan scan, KeyOrder order, @Nullable List<Object> after, @Nullable List<Object> upTo, TableScan.Rows rows)
            throws SQLException {
        List<@Nullable Object[]> added = added();
        List<List<Object>> keys =
                added.stream().map(row -> Keys.of(layout, row)).toList();
        BitSet within = new BitSet();
        within.set(0, keys.size());
        if (upTo != null) {
            within.and(Keys.upTo(upTo, keys, order));
        }
        if (after != null) {
            within.andNot(Keys.upTo(after, keys, order));
        }
        Merge merge = new Merge(sorted(within.stream().mapToObj(added::get).toList(), order), order, rows);
        scan.run(withoutRemoved(merge));
        merge.finish();
    }

    private List<@Nullable Object[]> added() {
        List<@Nullable Object[]> added = new ArrayList<>();
        counts.forEach((row, count) -> added.addAll(Collections.nCopies(Math.max(0, count), row.all())));
        for (Values row : last.values()) {
            if (row != null) {
                added.add(row.all());
            }
        }
        return added;
    }

    private TableScan.Rows withoutRemoved(TableScan.Rows rows) {
        Map<Values, Integer> removed = new HashMap<>();
        last.keySet().forEach(key -> removed.put(key, 1));
        counts.forEach((row, count) -> {
            if (count < 0) {
                removed.merge(identity(row.all()), -count, Integer::sum);
            }
        });
        return row -> {
            Values identity = identity(row);
            if (removed.getOrDefault(identity, 0) == 0) {
                return rows.add(row);
            }
            removed.merge(identity, -1, Integer::sum);
            return true;
        };
    }

    private Values identity(@Nullable Object[] row) {
        List<Object> key = Keys.of(layout, row);
        return new Values(Keys.isExact(key) ? key.toArray() : row);
    }

    private List<@Nullable Object[]> sorted(List<@Nullable Object[]> rows, KeyOrder order) throws SQLException {
        if (rows.size() < 2) {
            return rows;
        }
        if (rows.size() <= KeyOrder.MOST_KEYS) {
            return order.sort(rows.stream().map(row -> Keys.of(layout, row)).toList()).stream()
                    .map(rows::get)
                    .toList();
        }
        List<@Nullable Object[]> all = new ArrayList<>();
        Merge merge = new Merge(sorted(rows.subList(0, rows.size() / 2), order), order, all::add);
        for (@Nullable Object[] row : sorted(rows.subList(rows.size() / 2, rows.size()), order)) {
            merge.add(row);
        }
        merge.finish();
        return all;
    }

    /** Merges sorted rows into a sorted stream. The database sorts the front of both at a time. */
    private final class Merge implements TableScan.Rows {

        private final Deque<@Nullable Object[]> added;
        private final Deque<@Nullable Object[]> scanned = new ArrayDeque<>();
        private final KeyOrder order;
        private final TableScan.Rows rows;
        private boolean wanted = true;

        Merge(List<@Nullable Object[]> added, KeyOrder order, TableScan.Rows rows) {
            this.added = new ArrayDeque<>(added);
            this.order = order;
            this.rows = rows;
        }

        @Override
        public boolean add(@Nullable Object[] row) throws SQLException {
            scanned.add(row);
            if (added.isEmpty() || scanned.size() == HALF) {
                emitScanned();
            }
            return wanted;
        }

        void finish() throws SQLException {
            emitScanned();
            while (wanted && !added.isEmpty()) {
                emit(added);
            }
        }

        private void emitScanned() throws SQLException {
            while (wanted && !scanned.isEmpty()) {
                if (added.isEmpty()) {
                    emit(scanned);
                } else {
                    mergeFronts();
                }
            }
        }

        /** It ends with either front, since that side's next row may come before the rest of the other. */
        private void mergeFronts() throws SQLException {
            List<List<Object>> keys = new ArrayList<>();
            scanned.forEach(row -> keys.add(Keys.of(layout, row)));
            int firstAdded = keys.size();
            added.stream().limit(HALF).forEach(row -> keys.add(Keys.of(layout, row)));
            int addedLeft = keys.size() - firstAdded;
            for (int index : order.sort(keys)) {
                if (!wanted || scanned.isEmpty() || addedLeft == 0) {
                    return;
                }
                addedLeft -= index < firstAdded ? 0 : 1;
                emit(index < firstAdded ? scanned : added);
            }
        }

        private void emit(Deque<@Nullable Object[]> side) throws SQLException {
            wanted = rows.add(requireNonNull(side.poll()));
        }
    }
}

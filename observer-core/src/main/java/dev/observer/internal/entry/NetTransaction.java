package dev.observer.internal.entry;

import dev.observer.Operation;
import dev.observer.internal.binding.RowValues;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's entries, and what they come to for each row. A row goes by the number of its first change.
 *
 * <p>A net entry takes the free ordinal after that change's. So it has an id of its own, and a cursor within the
 * transaction shows whether it was saved by a listener that coalesces.
 */
final class NetTransaction implements AutoCloseable {

    // What is noted for each entry.
    private static final int ORDINAL = 0;
    /** The row's last change, negated if the row has gone. 0 for an entry that is not the first of its row. */
    private static final int LAST = 1;
    /** The next row in the stack that this one is in. */
    private static final int BELOW = 2;
    /** Negated for a row that is the second half of a change of key. */
    private static final int STRETCH = 3;

    private static final int NOTES = 4;

    // What is noted for each key. Without a primary key, many rows can have the same.
    private static final int PRESENT = 0;
    private static final int DELETED = 1;
    /** The row that had the key before the transaction. */
    private static final int FORMER = 2;

    private final HeldEntries entries = new HeldEntries();
    private final ScratchSpace notes = new ScratchSpace();
    private final KeyIndex keys = new KeyIndex(3);
    private final Map<TableName, Stretch> stretches = new HashMap<>();
    private final BitSet truncated = new BitSet();
    private int lastStretch;

    /** A table's changes between two of its truncates, schema changes or gaps. No row is followed across those. */
    private record Stretch(int number, Layout layout) {}

    void add(Entry entry) {
        long number = entries.add(entry);
        note(number, ORDINAL, entry.ordinal());
        if (!(entry instanceof Entry.Change change) || change.operation() == Operation.TRUNCATE) {
            note(number, LAST, number);
            for (TableName table : entry.tables()) {
                Stretch ended = stretches.remove(table);
                if (ended != null && entry instanceof Entry.Change) {
                    truncated.set(ended.number());
                }
            }
            return;
        }
        Layout layout = change.layout();
        Stretch stretch = stretches.get(layout.table());
        if (stretch == null || !stretch.layout().equals(layout)) {
            stretch = new Stretch(++lastStretch, layout);
            stretches.put(layout.table(), stretch);
        }
        note(number, STRETCH, stretch.number());
        if (layout.columns().isEmpty()) {
            // Nothing tells its rows apart.
            note(number, LAST, number);
        } else {
            follow(change, number, stretch.number());
        }
    }

    private void follow(Entry.Change change, long number, long stretch) {
        long row = number;
        long cell = 0;
        RowKey left = null;
        if (change.before() != null) {
            left = key(change, change.before(), stretch);
            cell = keys.cellOf(left);
            long known = keys.get(cell, PRESENT);
            // Under a deferred constraint, another row may have the key for a moment.
            if (known != 0 && same(change(noted(known, LAST)).after(), change.before())) {
                row = pop(cell, PRESENT);
            } else if (keys.get(cell, FORMER) == 0) {
                keys.set(cell, FORMER, row);
            }
            if (change.after() == null) {
                push(cell, DELETED, row);
                note(row, LAST, -number);
            }
        }
        if (change.after() != null) {
            RowKey taken = key(change, change.after(), stretch);
            cell = taken.equals(left) ? cell : keys.cellOf(taken);
            if (change.before() == null && keys.get(cell, DELETED) != 0) {
                row = pop(cell, DELETED);
            } else if (keys.get(cell, FORMER) > row && !change.layout().key().isEmpty()) {
                // As one change it would take the key before the other row has left it, and a copy would lose it.
                note(row, LAST, -number);
                row = number;
                note(row, STRETCH, -stretch);
            }
            push(cell, PRESENT, row);
            note(row, LAST, number);
        }
    }

    private static RowKey key(Entry.Change change, @Nullable Object[] row, long stretch) {
        Layout layout = change.layout();
        return RowKey.of(layout.key().isEmpty() ? Arrays.asList(stretch, change.rowId()) : stretch, layout, row);
    }

    private static boolean same(@Nullable Object @Nullable [] one, @Nullable Object @Nullable [] other) {
        if (one == null || other == null) {
            return one == null && other == null;
        }
        return RowValues.same(Arrays.asList(one), Arrays.asList(other));
    }

    private void push(long cell, int stack, long row) {
        note(row, BELOW, keys.get(cell, stack));
        keys.set(cell, stack, row);
    }

    private long pop(long cell, int stack) {
        long row = keys.get(cell, stack);
        keys.set(cell, stack, noted(row, BELOW));
        return row;
    }

    long count() {
        return entries.count();
    }

    /** The entry with this number, as it was added. */
    Entry logged(long number) {
        return entries.get(number);
    }

    /** What stands in its place, if anything. */
    @Nullable
    Entry net(long number) {
        long last = noted(number, LAST);
        long stretch = noted(number, STRETCH);
        if (last == 0 || truncated.get((int) Math.abs(stretch))) {
            return null;
        }
        long ordinal = netOrdinal(number);
        Entry entry = entries.get(number);
        if (entry instanceof Entry.Ddl ddl) {
            return ddl.at(ordinal);
        }
        if (!(entry instanceof Entry.Change first)) {
            return entry instanceof Entry.Gap gap
                    ? new Entry.Gap(ordinal, gap.at(), gap.tables(), gap.reason())
                    : entry;
        }
        Entry.Change end = Math.abs(last) == number ? first : change(Math.abs(last));
        @Nullable Object[] before = stretch < 0 ? null : first.before();
        @Nullable Object[] after = last < 0 ? null : end.after();
        Operation operation = before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
        if (first.operation() == Operation.TRUNCATE) {
            operation = Operation.TRUNCATE;
        } else if (same(before, after) && (before == null || !first.layout().keysOnly())) {
            return null;
        }
        return new Entry.Change(
                ordinal,
                end.at(),
                first.layout(),
                operation,
                before,
                after,
                (after == null ? first : end).rowId(),
                end.context());
    }

    /** Whether a cursor with this ordinal can only have been saved by a listener that did not coalesce. */
    boolean isOnlyLogged(long ordinal) {
        for (long number = 1; number <= count() && noted(number, ORDINAL) <= ordinal; number++) {
            if (noted(number, ORDINAL) == ordinal) {
                return netOrdinal(number) != ordinal;
            }
        }
        return false;
    }

    /** The two halves of an update have taken the free ordinal already. */
    private long netOrdinal(long number) {
        long ordinal = noted(number, ORDINAL);
        boolean half = (number > 1 && noted(number - 1, ORDINAL) == ordinal - 1)
                || (number < count() && noted(number + 1, ORDINAL) == ordinal + 1);
        return half ? ordinal : ordinal + 1;
    }

    private Entry.Change change(long number) {
        return (Entry.Change) entries.get(number);
    }

    private long noted(long number, int what) {
        return notes.get(number * NOTES + what);
    }

    private void note(long number, int what, long value) {
        notes.set(number * NOTES + what, value);
    }

    @Override
    public void close() {
        entries.close();
        notes.close();
        keys.close();
    }
}

package dev.observer.internal.durable.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.Keys;
import dev.observer.internal.state.SnapshotCursor;
import dev.observer.internal.state.StaleTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the changes to a table that is partly sent down to the rows that the listener has. The others come with their
 * segment. An update that moves a row across the last key becomes a delete or an insert.
 */
final class SentKeysFilter implements ListenerContext.Filter {

    private final ListenerContext session;
    private final SnapshotCursor cursor;
    private final TableName table;

    /** Whether the listener surely gets rid of its rows when their table starts again. */
    private final boolean clears;

    /** The table in the next segment. Null if there is no last key, and from when keys cannot be compared with it. */
    private SnapshotFile.@Nullable Part ordered;

    /** Where a change's keys are among those that are compared. */
    private record Compared(int before, int after) {}

    SentKeysFilter(ListenerContext session, SnapshotCursor cursor, SnapshotFile.@Nullable Part next, boolean clears) {
        this.session = session;
        this.clears = clears;
        this.cursor = cursor;
        this.table = requireNonNull(cursor.present());
        this.ordered = next;
    }

    @Override
    public List<Chunk> apply(List<Chunk> chunks) throws SQLException {
        SnapshotFile.Part part = ordered;
        List<List<Object>> keys = new ArrayList<>();
        IdentityHashMap<Entry, Compared> compared = new IdentityHashMap<>();
        for (Chunk chunk : chunks) {
            for (Entry entry : chunk.entries()) {
                if (isComparable(entry) && entry instanceof Entry.Change change) {
                    int before = add(keys, change, change.before());
                    compared.put(
                            change,
                            new Compared(
                                    before,
                                    before < 0 || removesKey(change) ? add(keys, change, change.after()) : before));
                }
            }
        }
        BitSet sent = part == null
                ? new BitSet()
                : Keys.upTo(requireNonNull(cursor.lastKey()).values(), keys, requireNonNull(part.order()));
        boolean unsure = cursor.beyond() != SnapshotCursor.Beyond.NOTHING;
        return Chunk.replacingEntries(chunks, (chunk, entry) -> {
            if (!(entry instanceof Entry.Change change)
                    || !change.layout().table().equals(table)
                    || change.operation() == Operation.TRUNCATE) {
                return List.of(entry);
            }
            Compared at = compared.get(change);
            return at == null
                    ? narrowed(change, false, false, unsure || !clears)
                    : narrowed(
                            change,
                            at.before() >= 0 && sent.get(at.before()),
                            at.after() >= 0 && sent.get(at.after()),
                            unsure);
        });
    }

    /** After a change of its key, its types or its values the table starts again, and later keys may not fit its order. */
    private boolean isComparable(Entry entry) {
        if (ordered == null || !entry.tables().contains(table)) {
            return false;
        }
        if (entry instanceof Entry.Change change
                ? !change.layout().keyColumns().equals(ordered.layout().keyColumns())
                : !StaleTables.after(entry).isEmpty()) {
            session.markStale(StaleTables.outdated(List.of(table)));
            ordered = null;
        }
        return ordered != null;
    }

    private static int add(List<List<Object>> keys, Entry.Change change, @Nullable Object @Nullable [] row) {
        if (row == null) {
            return -1;
        }
        keys.add(Keys.of(change.layout(), row));
        return keys.size() - 1;
    }

    /** With {@code mayHaveMore} the listener may hold any row. One that stays is sent again, but one that goes would be left behind. */
    private static List<Entry> narrowed(Entry.Change change, boolean had, boolean has, boolean mayHaveMore) {
        if (had && has) {
            return List.of(change);
        }
        List<Entry> entries = new ArrayList<>();
        if (had || (mayHaveMore && removesKey(change))) {
            entries.add(change.operation() == Operation.UPDATE ? change.asDelete() : change);
        }
        if (has) {
            entries.add(change.operation() == Operation.UPDATE ? change.asInsert() : change);
        }
        return entries;
    }

    private static boolean removesKey(Entry.Change change) {
        return change.before() != null
                && (change.after() == null
                        || !Arrays.deepEquals(
                                Keys.of(change.layout(), change.before()).toArray(),
                                Keys.of(change.layout(), change.after()).toArray()));
    }
}

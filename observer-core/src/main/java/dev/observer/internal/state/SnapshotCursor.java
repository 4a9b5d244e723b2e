package dev.observer.internal.state;

import dev.observer.internal.entry.Fields;
import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a snapshot has come. As of the consumer's cursor, the listener has all rows of the finished tables, and the
 * present table's rows up to the last key.
 *
 * @param remaining the present table, and then those that have not begun
 * @param lastKey null before the present table's first row
 */
public record SnapshotCursor(
        List<TableName> finished,
        List<TableName> remaining,
        @Nullable LastKey lastKey,
        Beyond beyond,
        long rowsSent,
        long rowsEstimated) {

    public static final SnapshotCursor EMPTY = new SnapshotCursor(List.of(), List.of(), null, Beyond.NOTHING, 0, 0);

    /** What else the listener may have of the present table, because a call was cut short or was not recorded. */
    public enum Beyond {
        NOTHING,
        /** Rows after the last key. They are sent again, and until then it must hear of those that go. */
        ROWS,
        /** Rows that no key tells apart, so the table has to start again. */
        UNKEYED_ROWS
    }

    /** A key in its stored form, with the {@link KeyOrder#signature} under which it was the last. */
    public record LastKey(String signature, String stored) {

        public static LastKey of(KeyOrder order, List<Object> key) {
            return new LastKey(order.signature(), Base64.getEncoder().encodeToString(Fields.encode(List.of(key))));
        }

        public List<Object> values() {
            return Fields.decode(Base64.getDecoder().decode(stored)).list(0, Object.class);
        }

        // A key is row data.
        @Override
        public String toString() {
            return signature;
        }
    }

    /** Null once only the last signal is left. */
    public @Nullable TableName present() {
        return remaining.isEmpty() ? null : remaining.get(0);
    }

    /** Whether the listener may have rows of the present table. */
    public boolean hasBegun() {
        return lastKey != null || beyond != Beyond.NOTHING;
    }

    /** The tables of which the listener has no rows yet. */
    public List<TableName> notBegun() {
        return hasBegun() ? remaining.subList(1, remaining.size()) : remaining;
    }

    public List<TableName> tables() {
        return Stream.concat(finished.stream(), remaining.stream()).toList();
    }

    /** With these tables to be sent from their start, after the others. */
    public SnapshotCursor starting(List<TableName> tables) {
        List<TableName> next = without(remaining, tables);
        next.addAll(tables);
        SnapshotCursor kept = remaining.isEmpty() || tables.contains(remaining.get(0)) ? EMPTY : this;
        return new SnapshotCursor(
                List.copyOf(without(finished, tables)),
                List.copyOf(next),
                kept.lastKey,
                kept.beyond,
                kept.rowsSent,
                kept.rowsEstimated);
    }

    private static List<TableName> without(List<TableName> tables, Collection<TableName> others) {
        List<TableName> rest = new ArrayList<>(tables);
        rest.removeAll(Set.copyOf(others));
        return rest;
    }

    public SnapshotCursor with(Beyond next, long estimate) {
        return new SnapshotCursor(finished, remaining, lastKey, next, rowsSent, estimate);
    }

    public SnapshotCursor at(@Nullable LastKey key, long sent) {
        return new SnapshotCursor(finished, remaining, key, beyond, sent, Math.max(sent, rowsEstimated));
    }

    /** With the present table finished. The last one's counts stay, for the status. */
    public SnapshotCursor atNextTable() {
        long rows = remaining.size() == 1 ? rowsSent : 0;
        return new SnapshotCursor(
                Stream.concat(finished.stream(), Stream.of(remaining.get(0))).toList(),
                List.copyOf(remaining.subList(1, remaining.size())),
                null,
                Beyond.NOTHING,
                rows,
                rows);
    }

    static @Nullable String encode(@Nullable SnapshotCursor cursor) {
        return cursor == null
                ? null
                : Base64.getEncoder()
                        .encodeToString(Fields.encode(List.of(
                                names(cursor.finished),
                                names(cursor.remaining),
                                cursor.lastKey == null
                                        ? List.of()
                                        : List.of(cursor.lastKey.signature(), cursor.lastKey.stored()),
                                cursor.beyond.name(),
                                cursor.rowsSent,
                                cursor.rowsEstimated)));
    }

    static @Nullable SnapshotCursor decode(@Nullable String stored) {
        if (stored == null) {
            return null;
        }
        Fields fields = Fields.decode(Base64.getDecoder().decode(stored));
        List<String> key = fields.list(2, String.class);
        return new SnapshotCursor(
                tables(fields.nested(0)),
                tables(fields.nested(1)),
                key.isEmpty() ? null : new LastKey(key.get(0), key.get(1)),
                Beyond.valueOf(fields.text(3)),
                fields.number(4),
                fields.number(5));
    }

    private static List<List<String>> names(List<TableName> tables) {
        return tables.stream()
                .map(table -> List.of(table.schema(), table.table()))
                .toList();
    }

    private static List<TableName> tables(List<Fields> names) {
        return names.stream()
                .map(name -> new TableName(name.text(0), name.text(1)))
                .toList();
    }
}

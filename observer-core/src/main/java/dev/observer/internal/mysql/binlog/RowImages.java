package dev.observer.internal.mysql.binlog;

import dev.observer.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row's change. The arrays never change. */
@SuppressWarnings("ArrayRecordComponent")
public record RowImages(
        @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {

    /** In the order of the table's declared columns. Null if they cannot be read. */
    public static @Nullable List<RowImages> read(RowsEvent rows, TableMap map, int[] declared, BitSet needed) {
        try {
            List<RowImages> images = new ArrayList<>();
            rows.read(
                    map,
                    needed,
                    (before, after) -> images.add(new RowImages(cut(before, declared), cut(after, declared))));
            return images;
        } catch (RuntimeException unreadable) {
            // The exception is not logged, since it may hold row data.
            return null;
        }
    }

    private static @Nullable Object @Nullable [] cut(@Nullable Object @Nullable [] row, int[] kept) {
        return row == null || row.length == kept.length
                ? row
                : Arrays.stream(kept).mapToObj(i -> row[i]).toArray();
    }

    public Operation operation() {
        return before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
    }
}

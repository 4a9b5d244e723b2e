package dev.observer.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.entry.RowKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run of changes comes to at one key.
 *
 * @param row the converted values, or null if no row has the key any more
 * @param origin the key that the row had before the run, or null if it is new
 * @param existed whether the target is expected to have a row at this key
 * @param position that of the last change, unless the row comes from a snapshot
 */
record NetChange(
        RowKey key,
        @Nullable List<@Nullable Object> row,
        @Nullable RowKey origin,
        boolean existed,
        @Nullable LogPosition position) {
    static NetChange gone(RowKey key, boolean existed, @Nullable LogPosition position) {
        return new NetChange(key, null, null, existed, position);
    }

    boolean isGone() {
        return row == null;
    }

    List<@Nullable Object> values() {
        return requireNonNull(row);
    }

    /** The same, where the target may have a row at this key by now. */
    NetChange inPlace() {
        return new NetChange(key, row, isGone() ? null : key, true, position);
    }

    // The values are row data.
    @Override
    public String toString() {
        return "a row";
    }
}

package dev.observer.internal.sqlite.trigger;

import dev.observer.Operation;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.Layout;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A change as a trigger saw it.
 *
 * @param flags those of {@link ChangeRows}
 * @param size of the values, in bytes
 */
@SuppressWarnings("ArrayRecordComponent")
record LoggedChange(
        int flags,
        long size,
        Instant at,
        Layout layout,
        Operation operation,
        @Nullable Object @Nullable [] before,
        @Nullable Object @Nullable [] after,
        @Nullable Long rowId,
        Map<String, String> context) {

    boolean has(int flag) {
        return (flags & flag) != 0;
    }

    LoggedChange with(@Nullable Object @Nullable [] oldValues, @Nullable Object @Nullable [] newValues) {
        return new LoggedChange(flags, size, at, layout, operation, oldValues, newValues, rowId, context);
    }

    Entry.Change toEntry(long ordinal) {
        return new Entry.Change(ordinal, at, layout, operation, before, after, rowId, context);
    }

    /** False if excluded columns leave nothing to tell rows apart by but their values. */
    boolean isIdentified() {
        return rowId != null || !layout.key().isEmpty();
    }

    /** What tells the row with these values from all others. Null for no row. */
    @Nullable
    List<@Nullable Object> identity(@Nullable Object @Nullable [] values) {
        if (values == null) {
            return null;
        }
        List<@Nullable Object> identity = new ArrayList<>();
        identity.add(layout.table());
        if (!isIdentified()) {
            identity.addAll(comparable(values));
            return identity;
        }
        layout.key().forEach(column -> identity.add(comparable(values[column])));
        // SQLite lets any number of rows have a null in their primary key.
        if (layout.key().isEmpty() || identity.contains(null)) {
            identity.add(rowId);
        }
        return identity;
    }

    private static List<@Nullable Object> comparable(@Nullable Object[] values) {
        List<@Nullable Object> all = new ArrayList<>();
        for (Object value : values) {
            all.add(comparable(value));
        }
        return all;
    }

    private static @Nullable Object comparable(@Nullable Object value) {
        return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    }
}

package dev.observer.internal.postgres.log;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An entry on its way from the slot into the log. It has the parts of a {@link LogRow}.
 *
 * @param tuples whether the two values are {@link Tuples}, rather than texts in UTF-8
 */
public record PackedEntry(
        long seq,
        long micros,
        char kind,
        EntryLayout shape,
        boolean tuples,
        @Nullable ByteBuffer before,
        @Nullable ByteBuffer after,
        @Nullable String context) {

    /** A layout, and where an entry differs from it. */
    public record EntryLayout(
            long layout, @Nullable String drift, @Nullable String columnOrder) {

        /** A gap with this shape is one in all tables. */
        public static final EntryLayout UNKNOWN = new EntryLayout(0, null, null);
    }

    /** As the log's function {@code skippable_by}. */
    public long skippableBy() {
        return shape.drift() == null && "ACGX".indexOf(kind) < 0 ? shape.layout() : 0;
    }

    /** What it counts for in a piece. A small one takes more of a reader's heap than of the log. */
    public int size() {
        return Math.max(256, 18 + (before == null ? 0 : before.remaining()) + (after == null ? 0 : after.remaining()));
    }
}

package dev.observer.internal.entry;

import dev.observer.Position;
import java.util.List;

/** A place in a stored log: after one entry, or with the ordinal {@link #END} after a whole transaction. */
public record LogPosition(long epoch, long transaction, long ordinal) {

    /** The largest ordinal that a position can hold. */
    public static final long END = 999_999_999_999_999_999L;

    public static LogPosition after(long epoch, long transaction) {
        return new LogPosition(epoch, transaction, END);
    }

    public static LogPosition after(Chunk chunk) {
        return new LogPosition(
                chunk.epoch(),
                chunk.transaction(),
                chunk.last() ? END : chunk.lastEntry().ordinal());
    }

    public static LogPosition of(Chunk chunk, Entry entry) {
        return new LogPosition(chunk.epoch(), chunk.transaction(), entry.ordinal());
    }

    public static LogPosition of(Position position) {
        List<String> parts = List.of(position.toString().split("-", 3));
        return new LogPosition(
                Long.parseUnsignedLong(parts.get(0), 16), Long.parseLong(parts.get(1)), Long.parseLong(parts.get(2)));
    }

    public Position position() {
        return Position.parse(Long.toHexString(epoch) + "-" + transaction + "-" + ordinal);
    }

    /** The number of the last transaction that lies wholly before it. */
    public long passed() {
        return ordinal == END ? transaction : transaction - 1;
    }

    /** Whether this place is at the other or beyond it. Places of different epochs never are. */
    public boolean covers(LogPosition other) {
        return epoch == other.epoch
                && (transaction > other.transaction || (transaction == other.transaction && ordinal >= other.ordinal));
    }
}

package dev.observer.internal.log;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The changes that are still known, for clients that catch up. */
public interface History {
    LogPosition end() throws SQLException;

    /**
     * Hands over the selection's chunks from about a place on, until the reader returns false.
     *
     * @param wanted about how many entries the reader will take
     * @return where it ended; or null if what followed the place is not known
     */
    @Nullable
    LogPosition read(LogPosition after, Selection selection, int wanted, Predicate<Chunk> reader) throws SQLException;

    /** A place before all that was stored at this time or later. Null if some of that may be gone. */
    @Nullable
    LogPosition storedBefore(Instant time, Duration retention) throws SQLException;

    /** The place before the first transaction that wrote at this time or later, or null if that is not known. */
    default @Nullable LogPosition positionAt(Instant time, Selection selection, Duration retention)
            throws SQLException {
        // Some logs keep only milliseconds.
        Instant from = time.truncatedTo(ChronoUnit.MILLIS);
        LogPosition start = storedBefore(from, retention);
        if (start == null) {
            return null;
        }
        // What no instance was there to store at once may have been written much earlier.
        AtomicReference<@Nullable LogPosition> found = new AtomicReference<>();
        LogPosition end = read(start, selection, 1, chunk -> {
            if (chunk.entries().stream().noneMatch(entry -> mayBeFrom(from, entry.at()))) {
                return true;
            }
            found.set(LogPosition.after(chunk.epoch(), chunk.transaction() - 1));
            return false;
        });
        return found.get() != null ? found.get() : end;
    }

    /** A binary log may have whole seconds only. */
    private static boolean mayBeFrom(Instant from, Instant written) {
        return !written.isBefore(
                written.equals(written.truncatedTo(ChronoUnit.SECONDS)) ? from.truncatedTo(ChronoUnit.SECONDS) : from);
    }
}

package dev.observer.internal.log;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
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
}

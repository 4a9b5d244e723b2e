package dev.observer.internal.delivery;

import dev.observer.internal.config.Selection;
import java.sql.SQLException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The changes that are still known, for clients that catch up. */
public interface History {
    Place end() throws SQLException;

    /**
     * Hands over the selection's chunks from about a place on, until the reader returns false.
     *
     * @return where it ended; or null if what followed the place is not known
     */
    @Nullable
    Place read(Place after, Selection selection, Predicate<Chunk> reader) throws SQLException;
}

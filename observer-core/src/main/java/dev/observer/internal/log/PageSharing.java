package dev.observer.internal.log;

import dev.observer.internal.entry.LogPosition;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link LogFeed} takes from the other feeds of its instance, and what it gives them. */
public interface PageSharing {

    PageSharing NONE = new PageSharing() {};

    /**
     * The parts that follow a place, with none missing or damaged. There are none at the end of the log.
     *
     * @param head where the log ended when it was last asked
     * @param readAt as in {@link LogFeed.Page}
     */
    record Parts(List<ChangeLog.Part> parts, LogPosition head, long readAt) {}

    /** Null if the feed must ask the database, as it must wherever there may be a gap or a rewind. */
    default @Nullable Parts partsAfter(long epoch, long transaction, long offset) throws SQLException {
        return null;
    }

    /** How much the feed may then read at once. */
    default ChangeLog.Limit limit() {
        return ChangeLog.Limit.FULL;
    }

    /** The feed has asked the database, at this moment of {@link System#nanoTime()}, and found no rewind. */
    default void found(long epoch, ChangeLog.Request request, ChangeLog.Page page, long askedAt) {}

    /** The log has been rewound, or has gone. */
    default void forget() {}
}

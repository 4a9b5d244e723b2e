package dev.observer.internal.durable;

import dev.observer.DurableConsumers;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.log.Bookmark;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's row in the database.
 *
 * @param token changes when another instance takes over or an operator steps in, which voids the saves of the old holder
 * @param snapshotDue whether it is to be sent all rows; or, if it takes no snapshots, to be told of a gap
 * @param awaitsOperator whether it is paused until someone retries it
 */
public record ConsumerRecord(
        String name,
        long token,
        Bookmark bookmark,
        Declaration declaration,
        boolean snapshotDue,
        DurableConsumers.State state,
        @Nullable String reason,
        boolean awaitsOperator) {

    Place place() {
        return bookmark.place();
    }

    ConsumerRecord at(Bookmark next, boolean due) {
        return new ConsumerRecord(name, token, next, declaration, due, state, reason, awaitsOperator);
    }

    public boolean hasHandled(Place end) {
        return !snapshotDue && place().covers(end);
    }

    ConsumerRecord at(Place next) {
        return at(new Bookmark(next, next.epoch() == place().epoch() ? bookmark.seen() : ""), snapshotDue);
    }

    ConsumerRecord in(DurableConsumers.State next, @Nullable String why, boolean untilRetried) {
        return new ConsumerRecord(name, token, bookmark, declaration, snapshotDue, next, why, untilRetried);
    }
}

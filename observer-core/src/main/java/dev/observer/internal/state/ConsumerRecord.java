package dev.observer.internal.state;

import dev.observer.DurableConsumers;
import dev.observer.internal.entry.LogPosition;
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

    public LogPosition position() {
        return bookmark.position();
    }

    public ConsumerRecord at(Bookmark next, boolean due) {
        return new ConsumerRecord(name, token, next, declaration, due, state, reason, awaitsOperator);
    }

    /** With the cursor that this instance's last session reached, if that is further on and its save may still be waiting. */
    public ConsumerRecord continuing(ConsumerRecord last) {
        boolean savable = (token - last.token) % ConsumerTable.NUDGE == 0 && !last.awaitsOperator;
        return savable && last.position().covers(position()) && !last.position().equals(position())
                ? at(last.bookmark, last.snapshotDue)
                : this;
    }

    /** Whether nobody has taken the consumer over, and no operator has stepped in, between the two. */
    public boolean hasVersionOf(ConsumerRecord other) {
        return token == other.token;
    }

    public boolean hasHandled(LogPosition end) {
        return !snapshotDue && position().covers(end);
    }

    public ConsumerRecord at(LogPosition next) {
        return at(new Bookmark(next, next.epoch() == position().epoch() ? bookmark.seen() : ""), snapshotDue);
    }

    public ConsumerRecord in(DurableConsumers.State next, @Nullable String why, boolean untilRetried) {
        return new ConsumerRecord(name, token, bookmark, declaration, snapshotDue, next, why, untilRetried);
    }
}

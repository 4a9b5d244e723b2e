package dev.observer.internal.state;

import dev.observer.DurableConsumers;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's row in the database.
 *
 * @param token rises when another instance takes over or the cursor is set, which voids the saves of the old holder
 * @param revision rises when an operator steps in and leaves the cursor alone. The holder starts again, but can still save
 *     how far it got, and so repeats nothing
 * @param pausedBy null unless it is paused until an operator acts
 */
public record ConsumerRecord(
        String name,
        long token,
        long revision,
        Bookmark bookmark,
        Declaration declaration,
        StaleTables stale,
        DurableConsumers.State state,
        @Nullable String reason,
        @Nullable PausedBy pausedBy) {

    /** What has paused it. */
    public enum PausedBy {
        /** Only {@code resume} ends it. */
        OPERATOR,
        /** A gap or a feedback loop that it has met. {@code retry} ends it too. */
        GAP
    }

    public LogPosition position() {
        return bookmark.position();
    }

    public boolean awaitsOperator() {
        return pausedBy != null;
    }

    /** Whether nobody has taken the consumer over, and no operator has stepped in, between the two. */
    public boolean hasVersionOf(ConsumerRecord other) {
        return token == other.token && revision == other.revision;
    }

    /** Whether its cursor means anything, which it does not while all rows are yet to be sent. */
    public boolean followsLog() {
        return !stale.all();
    }

    public boolean hasHandled(LogPosition end) {
        return stale.isEmpty() && position().covers(end);
    }

    /** Whether all that has happened since the other is that the cursor has moved on within its epoch. */
    public boolean isFurtherOnly(ConsumerRecord other) {
        return followsLog() && !awaitsOperator() && position().covers(other.position()) && equals(other.at(position()));
    }

    /** With the cursor that this instance's last session reached, if that is further on and its save may still be waiting. */
    public ConsumerRecord continuing(ConsumerRecord last) {
        boolean savable = token == last.token && !last.awaitsOperator();
        return savable && last.position().covers(position()) && !last.position().equals(position())
                ? at(last.bookmark, revision == last.revision ? last.stale : last.stale.plus(stale))
                : this;
    }

    public ConsumerRecord at(Bookmark next, StaleTables nextStale) {
        return new ConsumerRecord(name, token, revision, next, declaration, nextStale, state, reason, pausedBy);
    }

    public ConsumerRecord at(LogPosition next) {
        return at(new Bookmark(next, next.epoch() == position().epoch() ? bookmark.seen() : ""), stale);
    }

    public ConsumerRecord in(DurableConsumers.State next, @Nullable String why) {
        return new ConsumerRecord(name, token, revision, bookmark, declaration, stale, next, why, null);
    }

    public ConsumerRecord pausedAtGap(String why) {
        return new ConsumerRecord(
                name, token, revision, bookmark, declaration, stale, DurableConsumers.State.PAUSED, why, PausedBy.GAP);
    }
}

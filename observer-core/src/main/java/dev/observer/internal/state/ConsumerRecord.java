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
 * @param step rises whenever a snapshot moves on, which leaves the cursor where it is, so that no older save can undo that
 * @param pausedBy null unless it is paused until an operator acts
 */
public record ConsumerRecord(
        String name,
        long token,
        long revision,
        Bookmark bookmark,
        Declaration declaration,
        StaleTables stale,
        long step,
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

    /** Whether it has had everything up to its cursor, which it has not before a snapshot's end. */
    public boolean isAtCursor() {
        return followsLog() && stale.snapshot() == null;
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
        boolean further = last.step > step
                || (last.position().covers(position()) && !last.position().equals(position()));
        return savable && further && last.step >= step
                ? at(last.bookmark, revision == last.revision ? last.stale : last.stale.plus(stale), last.step)
                : this;
    }

    public ConsumerRecord at(Bookmark next, StaleTables nextStale) {
        return at(next, nextStale, step);
    }

    private ConsumerRecord at(Bookmark next, StaleTables nextStale, long nextStep) {
        return new ConsumerRecord(
                name, token, revision, next, declaration, nextStale, nextStep, state, reason, pausedBy);
    }

    /** With its snapshot one step further; null is the step that ends it. */
    public ConsumerRecord with(@Nullable SnapshotCursor snapshot) {
        return at(bookmark, stale.with(snapshot), step + 1);
    }

    public ConsumerRecord at(LogPosition next) {
        return at(new Bookmark(next, next.epoch() == position().epoch() ? bookmark.seen() : ""), stale);
    }

    public ConsumerRecord in(DurableConsumers.State next, @Nullable String why) {
        return new ConsumerRecord(name, token, revision, bookmark, declaration, stale, step, next, why, null);
    }

    public ConsumerRecord pausedAtGap(String why) {
        return new ConsumerRecord(
                name,
                token,
                revision,
                bookmark,
                declaration,
                stale,
                step,
                DurableConsumers.State.PAUSED,
                why,
                PausedBy.GAP);
    }
}

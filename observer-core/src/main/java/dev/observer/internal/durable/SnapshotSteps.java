package dev.observer.internal.durable;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.state.ConsumerRecord;

/**
 * Some of a snapshot's events. They have no place in the log, so handling one moves the consumer's
 * {@link dev.observer.internal.state.SnapshotCursor} instead of its cursor.
 */
public interface SnapshotSteps {

    /** That of the events' positions. */
    long epoch();

    /** The record once the events up to here have been handled. */
    ConsumerRecord after(LogPosition position, ConsumerRecord record);

    /** A call with the events up to here is about to be made. Any thread may say so. */
    default void attempting(LogPosition position) {}
}

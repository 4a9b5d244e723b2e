package dev.observer;

import java.util.List;

/**
 * What a client has missed, as {@link DatabaseObserver#changesSince} finds it.
 *
 * <pre>{@code
 * CatchUp missed = observer.changesSince(Position.parse(lastEventId), 1000, "orders");
 * if (missed.tooOld()) {
 *     sendEverything();
 * } else {
 *     missed.events().forEach(this::send);
 * }
 * }</pre>
 */
public interface CatchUp {
    /** Whether what followed the position is no longer known. The client must then read its tables again. */
    boolean tooOld();

    /** In order, and without {@link ChangeSet}s. Empty if the position is too old. */
    List<DatabaseEvent> events();

    /** Whether the limit cut it short, or the size of its events did: they take about a sixteenth of the heap at most. */
    boolean hasMore();

    /** Where to go on from: after the last event if there are more, and otherwise the present end. */
    Position position();
}

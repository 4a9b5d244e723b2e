package dev.observer.internal.delivery;

import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;

/** Whoever is told of events. One thread makes all the calls. */
@FunctionalInterface
public interface Listener {

    void on(DatabaseEvent event);

    /** Narrows the row changes, and with them the change sets. */
    default boolean wants(RowChange change) {
        return true;
    }

    /** If a gap can hide only operations that it does not hear, it is not told of that. */
    default boolean hears(Operation operation) {
        return true;
    }

    /** Whether {@link #on} hands this very change to the application's code, which then runs in a span of the writer's trace. */
    default boolean isCalledWith(RowChange change) {
        return true;
    }

    /** Follows the last event of every transaction, also of one that this listener received nothing of. */
    default void transactionEnded() {}

    /** Nothing more is at hand, or much has piled up: handle what was held back. */
    default void flush() {}

    /** Whether it takes the net change of each row in a transaction, in place of the changes as they were written. */
    default boolean coalesces() {
        return false;
    }

    /** One that makes many calls for one event runs this before each. It may end them by throwing. */
    default void beforeEachCall(Runnable check) {}
}

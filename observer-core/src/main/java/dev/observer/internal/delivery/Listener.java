package dev.observer.internal.delivery;

import dev.observer.DatabaseEvent;
import dev.observer.RowChange;

/** Whoever is told of events. One thread makes all the calls. */
@FunctionalInterface
public interface Listener {

    void on(DatabaseEvent event);

    /** Narrows the row changes, and with them the change sets. */
    default boolean wants(RowChange change) {
        return true;
    }

    /** Follows the last event of every transaction, also of one that this listener received nothing of. */
    default void transactionEnded() {}

    /** Nothing more is at hand, or much has piled up: handle what was held back. */
    default void flush() {}
}

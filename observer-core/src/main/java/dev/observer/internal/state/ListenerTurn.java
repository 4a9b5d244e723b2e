package dev.observer.internal.state;

import java.sql.Connection;
import java.sql.SQLException;

/** One listener's turn to write, on a database where that could get in the application's way. */
public interface ListenerTurn extends AutoCloseable {

    /** For a database that has many writers at once. */
    ListenerTurn ANY_TIME = new ListenerTurn() {};

    /** Comes in the transaction just before the listener. Nothing may have been written yet. */
    default void begin(Connection connection) throws SQLException {}

    /** Whether the transaction was rolled back to let the application write. That is no failure of the listener's. */
    default boolean hasYielded() {
        return false;
    }

    /** Whether it had to yield although the application had waited as long as it ever does. */
    default boolean isTooSlow() {
        return false;
    }

    @Override
    default void close() {}
}

package dev.observer.internal.relay;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Decides which instance relays. */
public interface Election<P, E> {

    /**
     * Fences off the earlier relay, and only then reads the stored place that the decoder goes on from. Null while
     * another instance leads, or there is nothing to relay. A {@code ConfigurationException} says what keeps it from working.
     */
    @Nullable
    Term<P, E> tryToLead() throws SQLException, InterruptedException;

    /** The instance stops standing, until it tries again. */
    default void withdraw() {}
}

package dev.observer.internal.state;

import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Elects the one instance that runs each consumer. */
public interface Leases {

    /** Takes the lease if it is free, or keeps it. False if another instance has it. It must be repeated every second or two. */
    boolean renew(String name) throws SQLException;

    /** As {@link #renew}, for several at once. Returns those that this instance has. */
    default Set<String> renewAll(List<String> names) throws SQLException {
        Set<String> held = new HashSet<>();
        for (String name : names) {
            if (renew(name)) {
                held.add(name);
            }
        }
        return held;
    }

    /** The consumer's record with a token that no earlier holder has; or null if it is gone, or not leased. */
    @Nullable
    ConsumerRecord takeOver(String name) throws SQLException;

    void release(String name) throws SQLException;

    /** Gives up a lease whose listener has outlasted the shutdown, without the database. One that lapses by itself needs nothing. */
    default void abandon(String name) throws SQLException {}

    /** Who holds each of these leases, as {@link Instance#name()} gives it there. A free one is left out. */
    Map<String, String> holders(Collection<String> names) throws SQLException;
}

package dev.observer.internal.server;

import java.util.List;
import java.util.function.Function;

/**
 * An instance's connections outside the pool, each opened when it is first used. Work that may wait for a lock never shares
 * one with work that must not wait.
 *
 * @param reader reads the log
 * @param maintenance reads the catalog, keeps capture in repair, renews claims and prunes
 * @param leases renews the leases of durable consumers
 * @param state reads and writes cursors, dead letters and messages
 * @param lookups looks the inbox's keys up, where the caller's transaction cannot
 * @param relay stands for election, and stores what the server's own log gives
 */
public record Connections<C extends ManagedConnection<?>>(
        C reader, C maintenance, C leases, C state, C lookups, C relay) {

    /** The role of {@link #reader()}. */
    public static final String READER = "reader";

    /** The function is given each one's role, which is the name of its component. */
    public static <C extends ManagedConnection<?>> Connections<C> of(Function<String, C> forRole) {
        return new Connections<>(
                forRole.apply(READER),
                forRole.apply("maintenance"),
                forRole.apply("leases"),
                forRole.apply("state"),
                forRole.apply("lookups"),
                forRole.apply("relay"));
    }

    public void disconnect() {
        List.of(reader, maintenance, leases, state, lookups, relay).forEach(ManagedConnection::disconnect);
    }
}

package dev.observer.internal.postgres.driver;

import dev.observer.internal.dialect.CaptureContext;
import java.util.List;

/**
 * An instance's connections outside the pool, each opened when it is first used. Work that may wait for a lock never
 * shares one with work that must not wait.
 *
 * @param reader numbers and reads the log
 * @param maintenance installs triggers and prunes the log, and listens for hints in between
 * @param leases renews the leases of durable consumers
 * @param state reads and writes cursors, dead letters and messages
 * @param relay under logical capture, stands for election and stores what the slot gives
 */
public record OwnConnections(
        DedicatedConnection reader,
        DedicatedConnection maintenance,
        DedicatedConnection leases,
        DedicatedConnection state,
        DedicatedConnection relay) {

    public static OwnConnections of(CaptureContext context, String url, Login login) {
        PostgresConnector connector = new PostgresConnector(context, url, login);
        String prefix = context.settings().prefix();
        return new OwnConnections(
                new DedicatedConnection(context, connector, prefix),
                new DedicatedConnection(context, connector, prefix + "-maintenance"),
                new DedicatedConnection(context, connector, prefix + "-leases"),
                new DedicatedConnection(context, connector, prefix + "-state"),
                new DedicatedConnection(context, connector, prefix + "-relay"));
    }

    public void disconnect() {
        List.of(reader, maintenance, leases, state, relay).forEach(DedicatedConnection::disconnect);
    }
}

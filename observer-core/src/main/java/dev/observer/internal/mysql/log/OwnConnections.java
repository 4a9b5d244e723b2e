package dev.observer.internal.mysql.log;

import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.OwnConnection;
import java.util.List;

/**
 * An instance's connections outside the pool. Work that may wait for a lock never shares one with work that must not wait.
 *
 * @param reader reads the log
 * @param maintenance reads the catalog, commits markers, renews claims and prunes
 * @param leases renews the leases of durable consumers
 * @param state reads and writes cursors, dead letters and messages
 * @param lookups looks the inbox's keys up
 * @param relay stands for election, and writes the log
 */
public record OwnConnections(
        OwnConnection reader,
        OwnConnection maintenance,
        OwnConnection leases,
        OwnConnection state,
        OwnConnection lookups,
        OwnConnection relay) {

    public static OwnConnections of(MysqlConnector connector) {
        return new OwnConnections(
                new OwnConnection(connector),
                new OwnConnection(connector),
                new OwnConnection(connector),
                new OwnConnection(connector),
                new OwnConnection(connector),
                new OwnConnection(connector));
    }

    public void disconnect() {
        List.of(reader, maintenance, leases, state, lookups, relay).forEach(OwnConnection::disconnect);
    }
}

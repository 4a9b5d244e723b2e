/**
 * The interfaces through which a database plugs in. Start at {@code Dialect}, which recognises the database and supplies:
 *
 * <ul>
 *   <li>{@code TableDialect}, which alone is enough for the repository helper;
 *   <li>{@code Session}, which follows the application's DDL and commits, and sends its contexts;
 *   <li>{@code ChangeLog}, the log's bounds and pages. It reports facts, and never decides on a gap;
 *   <li>{@code Snapshots}, the existing rows, all or in key order after a key, and the position that they are as of;
 *   <li>{@code Migration} and {@code OwnSchema}, which run the numbered scripts under a lock and name Observer's tables;
 *   <li>{@code StoreSql} and {@code InboxStore}, the few statements on those tables that are not standard;
 *   <li>{@code QueryDialect}, {@code ReplicaSourceDialect} and {@code ReplicaDialect}, for live queries and replicas.
 * </ul>
 *
 * <p>It needs four more. An embedded database implements them itself, as SQLite does. A server gets them from the package
 * {@code server}, on connections of its own subclass of {@code ManagedConnection}:
 *
 * <ul>
 *   <li>{@code Capture} gets committed changes into a log: subclass {@code ServerCapture}, and install a {@code ServerBackend};
 *   <li>{@code LogDriver} waits for commits, renews claims and prunes: give {@code ServerLogDriver} its {@code Hints} and
 *       {@code Upkeep};
 *   <li>{@code Leases} say who runs each consumer: give {@code TableLeases} its {@code LeaseSql};
 *   <li>{@code StateAccess} runs transactions on Observer's tables: give {@code ServerStateAccess} its {@code ConsumerClaims}.
 * </ul>
 *
 * <p>To capture from the server's own log, give a {@code Relay} an {@code Election}, a {@code Decoder} and a {@code RelayStore}.
 * Then list the dialect in {@code Dialects}. For the contracts, give it a {@code TestDatabase} and a {@code Backend}.
 */
@NullMarked
package dev.observer.internal.dialect;

import org.jspecify.annotations.NullMarked;

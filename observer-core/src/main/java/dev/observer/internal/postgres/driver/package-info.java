/**
 * Observer's own connections, on which it runs SQL, waits for notifications and reads a replication slot. Start at
 * {@code PostgresConnection}.
 */
@NullMarked
package dev.observer.internal.postgres.driver;

import org.jspecify.annotations.NullMarked;

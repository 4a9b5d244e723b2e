/**
 * What PostgreSQL and MySQL share: connections outside the pool, leases, and driving the log's reader. Start at {@link
 * dev.observer.internal.server.ManagedConnection}.
 */
@NullMarked
package dev.observer.internal.server;

import org.jspecify.annotations.NullMarked;

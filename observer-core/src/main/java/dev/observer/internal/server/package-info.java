/**
 * What PostgreSQL and MySQL share: installation at first need, connections outside the pool, leases, access to Observer's
 * tables, and the driver of the log's reader. Start at {@code ServerCapture}.
 */
@NullMarked
package dev.observer.internal.server;

import org.jspecify.annotations.NullMarked;

/**
 * Runs durable consumers: leases, cursors, snapshots, retries and dead letters. Start at {@code ConsumerRunner}.
 */
@NullMarked
package dev.observer.internal.durable;

import org.jspecify.annotations.NullMarked;

/**
 * Runs durable consumers: their leases, cursors and snapshots. Start at {@code ConsumerRunner}.
 */
@NullMarked
package dev.observer.internal.durable;

import org.jspecify.annotations.NullMarked;

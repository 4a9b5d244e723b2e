/**
 * What durable consumers need of a database: the log, snapshots, leases and their own rows. Start at {@code Storage}.
 */
@NullMarked
package dev.observer.internal.state;

import org.jspecify.annotations.NullMarked;

/**
 * Capture from the server's own log: one instance reads it and stores what it finds in the change log, where all
 * instances read it. Start at {@link dev.observer.internal.relay.Relay}. Throughout, {@code P} is a position in the
 * server's log, and {@code E} an entry as the database's store wants it.
 */
@NullMarked
package dev.observer.internal.relay;

import org.jspecify.annotations.NullMarked;

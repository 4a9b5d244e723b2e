/**
 * One connection's write path, from the lock to the commit. Start at {@code SqliteSession}, which walks through a
 * write.
 */
@NullMarked
package dev.observer.internal.sqlite.session;

import org.jspecify.annotations.NullMarked;

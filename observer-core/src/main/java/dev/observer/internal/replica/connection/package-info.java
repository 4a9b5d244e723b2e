/** A replica's way to its source and its target, what may leave the source, and the cursor in the target. Start at {@code Target}. */
@NullMarked
package dev.observer.internal.replica.connection;

import org.jspecify.annotations.NullMarked;

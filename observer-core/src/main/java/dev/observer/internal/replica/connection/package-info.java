/** A replica's way to its source and its target, and the cursor that it keeps in the target. Start at {@code Target}. */
@NullMarked
package dev.observer.internal.replica.connection;

import org.jspecify.annotations.NullMarked;

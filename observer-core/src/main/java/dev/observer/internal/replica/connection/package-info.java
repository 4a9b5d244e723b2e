/** A replica's connection to its target, and the cursor that it keeps there. Start at {@code Target}. */
@NullMarked
package dev.observer.internal.replica.connection;

import org.jspecify.annotations.NullMarked;

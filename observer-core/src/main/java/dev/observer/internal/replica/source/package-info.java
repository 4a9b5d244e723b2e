/** What a replica reads of its source besides the changes that it is handed. Start at {@code Snapshot}. */
@NullMarked
package dev.observer.internal.replica.source;

import org.jspecify.annotations.NullMarked;

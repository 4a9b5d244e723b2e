/**
 * Keeps tables in another database equal to observed ones, as a durable consumer. Start at {@code ReplicaSink}.
 */
@NullMarked
package dev.observer.internal.replica;

import org.jspecify.annotations.NullMarked;

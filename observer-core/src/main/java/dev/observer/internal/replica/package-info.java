/** Keeps tables of another database equal to the source's, as a durable consumer. */
@NullMarked
package dev.observer.internal.replica;

import org.jspecify.annotations.NullMarked;

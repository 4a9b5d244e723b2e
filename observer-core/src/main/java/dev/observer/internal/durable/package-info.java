/** Consumers that follow a stored log from a cursor of their own, on one instance at a time. */
@NullMarked
package dev.observer.internal.durable;

import org.jspecify.annotations.NullMarked;

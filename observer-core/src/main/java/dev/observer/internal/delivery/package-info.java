/**
 * Turns entries into events and calls listeners with them. Start at {@code Delivery}, the thread of live listeners.
 */
@NullMarked
package dev.observer.internal.delivery;

import org.jspecify.annotations.NullMarked;

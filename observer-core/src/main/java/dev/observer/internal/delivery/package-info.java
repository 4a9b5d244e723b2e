/** Takes committed entries from a database's capture to the listeners, in order and in bounded memory. */
@NullMarked
package dev.observer.internal.delivery;

import org.jspecify.annotations.NullMarked;

/** Small aids for threads and waiting. */
@NullMarked
package dev.observer.internal.concurrent;

import org.jspecify.annotations.NullMarked;

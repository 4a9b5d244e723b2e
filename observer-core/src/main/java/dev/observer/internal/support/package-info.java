/**
 * Threads that outlive failures, deadlines, counters to wait on, and the error for bad configuration. It knows nothing
 * of databases. Start at {@code Workers}.
 */
@NullMarked
package dev.observer.internal.support;

import org.jspecify.annotations.NullMarked;

/**
 * What capture produces: entries, the chunks that carry them, their stored form, and the backlog where they wait for
 * live listeners. Start at {@code Entry}.
 */
@NullMarked
package dev.observer.internal.entry;

import org.jspecify.annotations.NullMarked;

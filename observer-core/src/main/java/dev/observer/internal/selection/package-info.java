/**
 * Which tables and columns are observed: the patterns that users write, and their check against the database. Start at
 * {@code Selection}.
 */
@NullMarked
package dev.observer.internal.selection;

import org.jspecify.annotations.NullMarked;

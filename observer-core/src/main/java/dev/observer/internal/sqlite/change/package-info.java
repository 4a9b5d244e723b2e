/**
 * Decides what is published and in which order: the rules of capture, schema differences, and commit order. Start at
 * {@code CommitSequencer}.
 */
@NullMarked
package dev.observer.internal.sqlite.change;

import org.jspecify.annotations.NullMarked;

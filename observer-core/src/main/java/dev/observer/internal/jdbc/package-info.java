/**
 * The JDBC wrappers, which show a session each call that may write or commit, and helpers for SQL of our own. Start at
 * {@code Session}.
 */
@NullMarked
package dev.observer.internal.jdbc;

import org.jspecify.annotations.NullMarked;

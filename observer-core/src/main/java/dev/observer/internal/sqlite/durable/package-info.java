/**
 * Writes the log in the database file, within the application's transactions or between them. Start at
 * {@code PreCommitWriter}.
 */
@NullMarked
package dev.observer.internal.sqlite.durable;

import org.jspecify.annotations.NullMarked;

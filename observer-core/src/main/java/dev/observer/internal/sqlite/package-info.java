/** Capture on SQLite: TEMP triggers on each wrapped connection write to a TEMP log, which is read after each commit. */
@NullMarked
package dev.observer.internal.sqlite;

import org.jspecify.annotations.NullMarked;

/**
 * SQLite's dialect, and the wiring of its capture. Each sub-package imports only those before it: driver, catalog,
 * change, trigger, session, durable, store. Start at {@code SqliteCapture}.
 */
@NullMarked
package dev.observer.internal.sqlite;

import org.jspecify.annotations.NullMarked;

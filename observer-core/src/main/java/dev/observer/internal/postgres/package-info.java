/**
 * PostgreSQL's dialect, and the wiring of its capture. Each sub-package imports only those before it: driver, value,
 * install, log, session. Start at {@code PostgresCapture}.
 */
@NullMarked
package dev.observer.internal.postgres;

import org.jspecify.annotations.NullMarked;

/**
 * PostgreSQL's dialect, and the wiring of its capture. Each sub-package imports only those before it: driver, value,
 * install, log, logical, session. Start at {@code PostgresBackend}.
 */
@NullMarked
package dev.observer.internal.postgres;

import org.jspecify.annotations.NullMarked;

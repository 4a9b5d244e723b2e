/**
 * Observer's own connection, on which it runs SQL and waits for notifications. Start at {@code PostgresConnection}.
 */
@NullMarked
package dev.observer.internal.postgres.driver;

import org.jspecify.annotations.NullMarked;

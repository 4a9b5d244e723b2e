/**
 * Offers the log's tables to readers and durable consumers, and keeps them in order. Start at {@code PostgresChangeLog}.
 */
@NullMarked
package dev.observer.internal.postgres.log;

import org.jspecify.annotations.NullMarked;

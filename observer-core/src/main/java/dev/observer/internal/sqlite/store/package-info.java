/**
 * Offers the log in the database file to readers and durable consumers. Start at {@code DurableMode}.
 */
@NullMarked
package dev.observer.internal.sqlite.store;

import org.jspecify.annotations.NullMarked;

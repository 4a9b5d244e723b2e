/**
 * Observer's own state in a database: a class for each table over {@code StateAccess}, the {@code Migrator}, and what
 * else durable consumers need, such as snapshots and leases. Start at {@code Storage}.
 */
@NullMarked
package dev.observer.internal.state;

import org.jspecify.annotations.NullMarked;

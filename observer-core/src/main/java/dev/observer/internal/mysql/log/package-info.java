/**
 * Observer's own database: its installation, the stored log and its upkeep, and the SQL for durable consumers. Start at
 * {@code OwnTables}.
 */
@NullMarked
package dev.observer.internal.mysql.log;

import org.jspecify.annotations.NullMarked;

/**
 * Observer's own database: the stored log, and the state of durable consumers. Start at {@link
 * dev.observer.internal.mysql.log.OwnTables}.
 */
@NullMarked
package dev.observer.internal.mysql.log;

import org.jspecify.annotations.NullMarked;

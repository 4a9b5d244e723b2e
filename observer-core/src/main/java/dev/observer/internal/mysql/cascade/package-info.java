/**
 * Derives the rows that foreign keys change, where the binary log leaves them out. Start at {@link
 * dev.observer.internal.mysql.cascade.Cascades}.
 */
@NullMarked
package dev.observer.internal.mysql.cascade;

import org.jspecify.annotations.NullMarked;

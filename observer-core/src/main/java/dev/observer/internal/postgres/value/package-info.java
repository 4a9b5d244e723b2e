/**
 * Converts between PostgreSQL's text of rows and Java values. Start at {@code RowDecoder}.
 */
@NullMarked
package dev.observer.internal.postgres.value;

import org.jspecify.annotations.NullMarked;

/**
 * Splits SQL text into statements and tokens, without parsing it. Start at {@code Splitter}.
 */
@NullMarked
package dev.observer.internal.sql;

import org.jspecify.annotations.NullMarked;

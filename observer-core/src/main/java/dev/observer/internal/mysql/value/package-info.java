/**
 * Column values, from the binary log's bytes and from a query's text. Start at {@link
 * dev.observer.internal.mysql.value.LoggedType}.
 */
@NullMarked
package dev.observer.internal.mysql.value;

import org.jspecify.annotations.NullMarked;

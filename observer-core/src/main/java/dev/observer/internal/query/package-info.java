/**
 * Live queries, which run again when one of their tables changes. Start at {@code LiveQueries}.
 */
@NullMarked
package dev.observer.internal.query;

import org.jspecify.annotations.NullMarked;

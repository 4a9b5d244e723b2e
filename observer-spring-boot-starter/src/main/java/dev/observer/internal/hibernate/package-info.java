/**
 * Reads a row as an entity, by the mapping model of the application's Hibernate, which may be absent or of version 6.6 or
 * 7. Start at {@code Entities}. {@code SecondLevelCaches} uses the same mapping to evict what other writers change.
 */
@NullMarked
package dev.observer.internal.hibernate;

import org.jspecify.annotations.NullMarked;

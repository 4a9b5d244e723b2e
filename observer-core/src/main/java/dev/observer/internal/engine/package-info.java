/**
 * Wires capture, delivery and consumers together for one DataSource, and runs their life cycle. Start at
 * {@code Engine}.
 */
@NullMarked
package dev.observer.internal.engine;

import org.jspecify.annotations.NullMarked;

/** Keeps the observer right across Flyway's work. */
@NullMarked
package dev.observer.internal.flyway;

import org.jspecify.annotations.NullMarked;

/** The events that Observer publishes, and the ways to listen to them. */
@NullMarked
package dev.observer;

import org.jspecify.annotations.NullMarked;

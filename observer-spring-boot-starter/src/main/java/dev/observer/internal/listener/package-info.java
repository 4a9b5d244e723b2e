/** Connects beans' listener methods to an engine. */
@NullMarked
package dev.observer.internal.listener;

import org.jspecify.annotations.NullMarked;

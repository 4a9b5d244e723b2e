/** Reads a stored change log, and finds its gaps. */
@NullMarked
package dev.observer.internal.log;

import org.jspecify.annotations.NullMarked;

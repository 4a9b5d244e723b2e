/** Adapters to the application's JSON and tracing libraries, each of which may be absent. */
@NullMarked
package dev.observer.internal.codec;

import org.jspecify.annotations.NullMarked;

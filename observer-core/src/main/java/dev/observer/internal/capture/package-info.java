/** What the engine asks of a database. */
@NullMarked
package dev.observer.internal.capture;

import org.jspecify.annotations.NullMarked;

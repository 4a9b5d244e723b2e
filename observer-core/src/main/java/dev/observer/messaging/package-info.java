/** The application's own messages: an outbox, latest values and an inbox. */
@NullMarked
package dev.observer.messaging;

import org.jspecify.annotations.NullMarked;

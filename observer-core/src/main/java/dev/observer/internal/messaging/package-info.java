/**
 * The outbox and the inbox. Messages are rows of Observer's own tables, and reach their listeners through durable
 * consumers. Start at {@code Messaging}.
 */
@NullMarked
package dev.observer.internal.messaging;

import org.jspecify.annotations.NullMarked;

/**
 * Calling a durable listener's methods: in a transaction, with retries, or in parallel. Start at {@code ListenerSink}.
 */
@NullMarked
package dev.observer.internal.durable.listener;

import org.jspecify.annotations.NullMarked;

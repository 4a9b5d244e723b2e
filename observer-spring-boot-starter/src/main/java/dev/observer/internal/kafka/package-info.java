/** The relay to Kafka: two durable consumers, of rows and of messages. */
@NullMarked
package dev.observer.internal.kafka;

import org.jspecify.annotations.NullMarked;

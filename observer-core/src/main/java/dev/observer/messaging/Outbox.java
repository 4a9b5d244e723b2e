package dev.observer.messaging;

import java.util.Optional;

/**
 * Publishes messages with the caller's transaction, so that a rollback or a savepoint undoes them. That may be Spring's or
 * a plain JDBC one. With no transaction, or after its end, each is committed by itself.
 *
 * <pre>{@code
 * @Transactional
 * void place(Order order) {
 *     orders.insert(order);
 *     outbox.publish(new OrderPlaced(order.id()));
 * }
 * }</pre>
 */
public interface Outbox {
    /**
     * Stores a message for {@link OutboxListener}s.
     *
     * @throws IllegalArgumentException if it cannot be written as JSON, or exceeds {@code observer.messaging.max-size}
     *     or a sixteenth of the heap
     */
    void publish(Object message);

    /**
     * The same, with a key. Messages with one key keep their order under a listener's {@code concurrency}, and it is their
     * key in Kafka.
     */
    void publish(String key, Object message);

    /** The same for a state: only the newest message of each key is kept, and listeners may be spared the others. */
    void publishLatest(String key, Object message);

    /** The newest message of this key, if there is one of this type. */
    <T> Optional<T> latest(String key, Class<T> type);
}

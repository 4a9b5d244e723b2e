package dev.observer.messaging;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes messages from outside once each, however often they are sent, for an {@link InboxListener} to handle.
 *
 * <pre>{@code
 * @PostMapping("/payments")
 * void paid(@RequestHeader("Idempotency-Key") String key, @RequestBody Payment payment) {
 *     inbox.accept(key, payment);
 * }
 * }</pre>
 */
public interface Inbox {
    /** Stores the message in the caller's transaction. False if the key is known, which leaves that transaction intact. */
    boolean accept(String idempotencyKey, Object message);

    Optional<Receipt> find(String idempotencyKey);

    /** The messages that were given up on, oldest first. */
    List<Receipt> failed();

    /** Has a message that is not completed tried again now, with its attempts counted anew. False if there is none. */
    boolean retry(String idempotencyKey);

    /** What has become of a message. */
    enum State {
        /** It is yet to be handled, or will be tried again. */
        PENDING,
        COMPLETED,
        /** It is out of attempts, or cannot be read. */
        FAILED
    }

    /** A message's state at one moment. */
    interface Receipt {
        String key();

        /** Its {@link MessageType type name}. */
        String type();

        State state();

        /** How often handling it has failed. */
        int attempts();

        /** The last exception's class and message, until it is completed. */
        @Nullable
        String error();

        Instant acceptedAt();
    }
}

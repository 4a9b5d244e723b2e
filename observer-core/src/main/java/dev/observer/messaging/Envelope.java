package dev.observer.messaging;

import dev.observer.Position;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What is known of a message besides its content. */
public interface Envelope {
    /** Unique, and the same on redelivery and on every instance. */
    String id();

    /** The key that it was published with, or an inbox message's idempotency key. Null if it has none. */
    @Nullable
    String key();

    /** When it was published or accepted. */
    Instant storedAt();

    /** Its place in the log. Null for an inbox message, and for one that is sent from among those that were kept. */
    @Nullable
    Position position();
}

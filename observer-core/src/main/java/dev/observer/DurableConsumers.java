package dev.observer;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The durable listeners and replicas of one DataSource, on whichever instance they run. Replica {@code x} is the
 * consumer {@code replica.x}. A name that is unknown gives an {@link IllegalArgumentException}.
 *
 * <pre>{@code
 * consumers.list().forEach(consumer -> log.info("{} is {} behind", consumer.name(), consumer.lag()));
 * }</pre>
 */
public interface DurableConsumers {

    /** Every consumer that the database knows, also one that no instance declares any more. */
    List<Status> list();

    /** What a consumer has given up on, oldest first. */
    List<DeadLetter> deadLetters(String name);

    /** Tries again now: ends a back-off, delivers the dead letters once more, and lets a listener go on past a gap. */
    void retry(String name);

    /**
     * Has a listener go on with the event after this position. If the log no longer reaches back that far, it meets a gap.
     *
     * @throws IllegalArgumentException if the position is not one of the present log
     */
    void rewind(String name, Position after);

    /** Has a snapshot listener or a replica sent all rows again. */
    void resnapshot(String name);

    /** Forgets a consumer, so that the log keeps nothing for it. One that is still declared starts anew at the next start-up. */
    void remove(String name);

    /** How a consumer is doing. */
    enum State {
        /** Nothing is known to be wrong. It may be that no instance runs it. */
        ACTIVE,
        /** It has failed, and will try again. */
        RETRYING,
        /** It waits for something that its reason names. */
        PAUSED
    }

    /** A consumer at one moment. */
    interface Status {

        String name();

        State state();

        /** Why it is retrying or paused. It holds no row data. */
        @Nullable
        String reason();

        /** How many transactions of the log it has yet to pass. */
        long lag();

        long deadLetters();
    }

    /** What was parked after {@code observer.retry.max-attempts}: one event, or a part of a transaction for a method that takes a {@link ChangeSet}. */
    interface DeadLetter {

        List<DatabaseEvent> events();

        /** The last exception's class and message. */
        String error();

        Instant parkedAt();
    }
}

package dev.observer;

import java.time.Duration;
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

    /** At most {@code limit} of them whose {@link DeadLetter#id() id} is above {@code afterId}. Start with 0. */
    List<DeadLetter> deadLetters(String name, long afterId, int limit);

    /**
     * Stops a consumer on every instance, and across restarts, until {@link #resume}. It is sent nothing that is committed
     * after this returns. A backlog that it is working off stops within about a second.
     */
    void pause(String name);

    /** Lets a consumer go on after {@link #pause}, or past the gap that has paused it. */
    void resume(String name);

    /**
     * Has the event that a consumer is failing on parked as a dead letter, so that it goes on with the next. For the inbox
     * that is every message which is failing.
     *
     * @throws IllegalArgumentException if it is not failing on an event, or is a replica
     */
    void skip(String name);

    /** Has one dead letter delivered again. If that fails, it stays a dead letter. */
    void retry(String name, long id);

    /** Deletes one dead letter. */
    void discard(String name, long id);

    /** Tries again now: ends a back-off, delivers the dead letters once more, and lets a listener go on past a gap. */
    void retry(String name);

    /**
     * Has a listener go on with the event after this position. If the log no longer reaches back that far, it meets a gap.
     *
     * @throws IllegalArgumentException if the position is not one of the present log
     */
    void rewind(String name, Position after);

    /**
     * Has a listener go on with the first transaction that changed one of its tables at this time or later.
     *
     * @throws IllegalArgumentException with the oldest time that is kept, if the log starts later
     */
    void rewind(String name, Instant from);

    /** Has a snapshot listener or a replica sent all rows again. */
    void resnapshot(String name);

    /**
     * Has a snapshot listener sent the rows of some of its tables again. {@link SnapshotSignal#tables()} names them, and it
     * misses no change to the others.
     *
     * @param tables names or patterns; with none, all of its tables
     */
    void resnapshot(String name, String... tables);

    /** Forgets a consumer, so that the log keeps nothing for it. One that is still declared starts anew at the next start-up. */
    void remove(String name);

    /** How a consumer is doing. */
    enum State {
        /** It is neither failing nor paused. {@link Status#instance()} and {@link Status#stalled()} say whether it works. */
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

        /** Why it is retrying, paused or held up by a live listener, or which of its tables is not observed. It holds no row data. */
        @Nullable
        String reason();

        /** How many transactions of the log it has yet to pass; for the inbox, how many messages are pending. */
        long lag();

        long deadLetters();

        /** Its cursor: all up to here has been handled. Null while it has a snapshot to take, and for the inbox. */
        @Nullable
        Position position();

        /** The age of the oldest change that it has yet to handle; zero if there is none. */
        Duration age();

        /** The host and the process that run it; null if nobody does. */
        @Nullable
        String instance();

        /** Whether a call of its own, or of a live listener that it waits for, has outlasted {@code observer.consumers.stalled-after}. */
        boolean stalled();

        /** How far its snapshot has come; null unless one is under way. */
        @Nullable
        SnapshotProgress snapshot();
    }

    /** Where a durable listener, or the relay to Kafka, is in a snapshot. Tables are sent one after another. */
    interface SnapshotProgress {

        /** The table that is being sent, with its schema unless that is the default one. */
        String table();

        /** How many of that table's rows have been handled. */
        long rowsSent();

        /** About how many rows that table has, by the database's statistics. It is never below {@link #rowsSent()}. */
        long rowsEstimated();
    }

    /** What was parked after {@code observer.retry.max-attempts}, a {@link NonRetryableException} or {@link #skip}: one event,
     * or a part of a transaction for a method that takes a {@link ChangeSet}. A message is the insert of its stored row.
     */
    interface DeadLetter {

        /** Tells it from the consumer's other dead letters. A later one has a higher id. */
        long id();

        List<DatabaseEvent> events();

        /** The last exception's class and message. */
        String error();

        Instant parkedAt();
    }
}

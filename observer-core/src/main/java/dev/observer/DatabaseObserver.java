package dev.observer;

import java.time.Duration;
import java.util.function.Consumer;

/**
 * Observes one DataSource. There is a bean for each observed one, and an inert one where the database is unsupported.
 *
 * <pre>{@code
 * Subscription subscription = observer.subscribe(event -> push(event), "orders", "order_*");
 * }</pre>
 */
public interface DatabaseObserver {

    /**
     * Starts observing the tables, and hands the subscriber every event on them that is committed from now on.
     *
     * @param tables names or patterns; with none, the subscriber hears every table that is observed anyway
     */
    Subscription subscribe(Consumer<DatabaseEvent> subscriber, String... tables);

    /** Looks for schema changes by other clients now, instead of at the next write or schema check. */
    void refreshSchema();

    /**
     * Waits until this instance has handled all that was committed before the call. A durable consumer is waited for
     * if it runs here, and is neither failing nor paused.
     *
     * @return false if the time ran out, or the thread was interrupted
     * @throws IllegalStateException if a listener calls it, since it would wait for itself
     */
    boolean awaitDelivery(Duration timeout);
}

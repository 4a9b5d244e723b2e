package dev.observer;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.logging.LogFactory;
import org.springframework.jdbc.core.RowMapper;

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

    /**
     * Hands the consumer a query's result now, and again after each commit that changes it. The query's tables are found
     * and observed by themselves. After a burst of commits it runs once, on a thread that holds up nothing else.
     *
     * <pre>{@code
     * observer.watch("SELECT name FROM users WHERE team = ?", List.of(team), (row, n) -> row.getString(1), this::show);
     * }</pre>
     *
     * <p>Outside a transaction the first result is delivered, or its error thrown, before this returns. Later errors are
     * logged, and the query is tried again until it works.
     */
    default <T> Subscription watch(String sql, List<?> arguments, RowMapper<T> rowMapper, Consumer<List<T>> consumer) {
        // Only the class, since a database's message may quote row data.
        return watch(
                sql,
                arguments,
                rowMapper,
                consumer,
                failure -> LogFactory.getLog(DatabaseObserver.class)
                        .error("A live query failed with " + failure.getClass().getName()
                                + ", and will be tried again. Pass watch() an error handler to see more."));
    }

    /** The same, with a handler that is told when the query begins to fail. */
    <T> Subscription watch(
            String sql,
            List<?> arguments,
            RowMapper<T> rowMapper,
            Consumer<List<T>> consumer,
            Consumer<RuntimeException> errors);

    /**
     * What has been committed after a position, such as that of the last event that a client was sent.
     *
     * @param limit the most events to return
     * @param tables names or patterns; with none, every table that is observed all the time
     * @throws IllegalArgumentException if a named table is observed only by subscriptions, or not at all
     */
    CatchUp changesSince(Position position, int limit, String... tables);

    /**
     * The position after all that has been committed. A new client takes it before it loads its data, and passes it to its
     * first {@link #changesSince}.
     */
    Position currentPosition();

    /**
     * The position before the first transaction that wrote at this time or later. If the log does not reach back that
     * far, {@link #changesSince} answers it with {@link CatchUp#tooOld()}.
     */
    Position positionAt(Instant time);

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

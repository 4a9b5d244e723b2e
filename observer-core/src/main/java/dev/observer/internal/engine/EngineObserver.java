package dev.observer.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.observer.CatchUp;
import dev.observer.DatabaseEvent;
import dev.observer.DatabaseObserver;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.Subscription;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Delivery;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.query.LiveQueries;
import dev.observer.internal.query.Query;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.util.Assert;

/** What an application may ask of an engine while it runs. */
final class EngineObserver implements DatabaseObserver {
    private final Engine engine;
    private final Database database;
    private final Delivery delivery;
    private final Consumers consumers;
    private final LiveQueries queries;
    private final Duration retention;
    /** The filters of open subscriptions, which may not have been observed all along. */
    private final List<TableFilter> subscribed = new CopyOnWriteArrayList<>();

    EngineObserver(Engine engine, Database database, Delivery delivery, Consumers consumers, Settings settings) {
        this.engine = engine;
        this.database = database;
        this.delivery = delivery;
        this.consumers = consumers;
        this.retention = settings.log().retention();
        this.queries = new LiveQueries(
                engine.name(),
                engine.workers(),
                engine::exposed,
                engine.clock(),
                engine.liveCalls(),
                settings.schemaCheckInterval(),
                this::follow);
    }

    @Override
    public Subscription subscribe(Consumer<DatabaseEvent> subscriber, String... tables) {
        requireNonNull(subscriber, "The subscriber must not be null");
        return subscribeFromNow(filter("subscribe", tables), subscriber::accept);
    }

    Subscription subscribeFromNow(TableFilter filter, Listener listener) {
        Capture capture = database.known();
        if (engine.lifecycle().isActive() && capture != null) {
            // What is committed but not yet read is not "from now on". If this fails, the subscriber merely receives
            // more.
            capture.flush(Deadline.after(Duration.ofSeconds(1)));
        }
        return subscribe(filter, listener);
    }

    private Subscription subscribe(TableFilter filter, Listener listener) {
        Subscription listening = delivery.listenFromNow(filter, listener);
        subscribed.add(filter);
        AtomicBoolean closed = new AtomicBoolean();
        Subscription subscription = () -> {
            if (!closed.getAndSet(true)) {
                listening.close();
                subscribed.remove(filter);
                engine.registrations().select(current -> current.without(filter));
            }
        };
        try {
            engine.registrations().select(current -> current.with(filter));
        } catch (RuntimeException failure) {
            Cleanup.after(failure, subscription::close);
            throw failure;
        }
        return subscription;
    }

    private static TableFilter filter(String origin, String[] tables) {
        return new TableFilter(
                Arrays.stream(tables)
                        .map(table -> TablePattern.parse(origin, table))
                        .toList(),
                List.of());
    }

    @Override
    public <T> Subscription watch(
            String sql,
            List<?> arguments,
            RowMapper<T> rowMapper,
            Consumer<List<T>> consumer,
            Consumer<RuntimeException> errors) {
        Query<T> query = new Query<>(
                sql, new ArrayList<>(arguments), requireNonNull(rowMapper, "The row mapper must not be null"));
        engine.requireCapture("A live query");
        engine.lifecycle().requireStarted();
        return queries.watch(
                query, database.queries(), requireNonNull(consumer, "The consumer must not be null"), errors);
    }

    private Subscription follow(Set<TableName> tables, Runnable task) {

        List<TablePattern> patterns = tables.stream()
                .sorted(Comparator.comparing(TableName::toString))
                .map(table -> new TablePattern(
                        "watch", new NamePattern(table.schema(), true), new NamePattern(table.table(), true)))
                .toList();
        Subscription subscription = subscribe(new TableFilter(patterns, List.of()), event -> {
            if (!(event instanceof RowChange)) {
                task.run();
            }
        });
        // Only now is it known how the database matches names.
        for (TableName table : tables) {
            if (!engine.selection()
                    .observes(table, requireNonNull(database.known()).naming())) {
                subscription.close();
                throw QueryDialect.unobservable(table.toString(), "excluded from observation");
            }
        }
        return subscription;
    }

    @Override
    public CatchUp changesSince(Position position, int limit, String... tables) {
        Assert.isTrue(limit > 0, "The limit must be 1 or more.");
        TableFilter filter = filter("changesSince", tables);
        engine.lifecycle().requireStarted();
        Capture capture = database.known();
        if (capture == null || !engine.lifecycle().isActive()) {
            return CatchUpResult.UNKNOWN;
        }
        Selection lasting = engine.selection();
        for (TableFilter passing : subscribed) {
            lasting = lasting.without(passing);
        }
        try {
            return CatchUpResult.read(
                    capture.history(),
                    engine.events(),
                    LogPosition.of(position),
                    limit,
                    lasting.narrowedTo(filter, capture.naming()));
        } catch (SQLException failure) {
            throw engine.failed("read its log", failure);
        }
    }

    @Override
    public Position currentPosition() {
        engine.lifecycle().requireStarted();
        Capture capture = database.known();
        try {
            return capture == null || !engine.lifecycle().isActive()
                    ? CatchUpResult.UNKNOWN.position()
                    : capture.history().end().position();
        } catch (SQLException failure) {
            throw engine.failed("read its log", failure);
        }
    }

    @Override
    public Position positionAt(Instant time) {
        requireNonNull(time, "The time must not be null");
        engine.lifecycle().requireStarted();
        Capture capture = database.known();
        try {
            LogPosition found = capture == null || !engine.lifecycle().isActive()
                    ? null
                    : capture.history().positionAt(time, engine.selection(), retention);
            return found == null ? CatchUpResult.UNKNOWN.position() : found.position();
        } catch (SQLException failure) {
            throw engine.failed("read its log", failure);
        }
    }

    @Override
    public void refreshSchema() {
        engine.clock().tick();
        Capture capture = database.known();
        try {
            if (capture != null && engine.lifecycle().isActive()) {
                capture.refreshSchema();
            }
        } catch (SQLException failure) {
            throw engine.failed("read the schema", failure);
        }
    }

    @Override
    public boolean awaitDelivery(Duration timeout) {
        if (delivery.isDeliveryThread() || consumers.isConsumerThread() || queries.isOwnThread()) {
            throw new IllegalStateException(
                    "A listener called awaitDelivery, and would wait for itself. Call it from another thread.");
        }
        Deadline deadline = Deadline.after(timeout);
        return engine.lifecycle().awaitStart(deadline)
                && engine.lifecycle().awaitLiveDelivery(deadline)
                && consumers.flush(deadline)
                && queries.await(deadline);
    }

    void close() {
        queries.close();
    }
}

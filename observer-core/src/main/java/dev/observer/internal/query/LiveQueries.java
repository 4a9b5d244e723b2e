package dev.observer.internal.query;

import static java.util.Objects.requireNonNull;

import dev.observer.Subscription;
import dev.observer.internal.delivery.LiveCalls;
import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.PeriodicTask;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The live queries of one DataSource, and their threads. */
public final class LiveQueries {
    /** So that a commit which concerns many of them does not take the whole pool. */
    private static final int QUERIES_AT_ONCE = 3;

    private static final Log LOG = LogFactory.getLog(LiveQueries.class);

    private final Workers workers;
    private final Supplier<DataSource> dataSource;
    private final SchemaClock clock;
    private final LiveCalls liveCalls;
    private final Duration reviewInterval;
    private final BiFunction<Set<TableName>, Runnable, Subscription> follow;
    private final Set<LiveQuery<?>> open = ConcurrentHashMap.newKeySet();
    private final Semaphore connections = new Semaphore(QUERIES_AT_ONCE, true);
    private final Set<Thread> working = ConcurrentHashMap.newKeySet();
    /** Rounds that wait for a connection. They take no thread meanwhile. */
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    /** Threads that were started with a permit for a connection, and have yet to use it. */
    private final Set<Thread> admitted = ConcurrentHashMap.newKeySet();

    private final ExecutorService threads;
    private @Nullable PeriodicTask review;

    /** {@code follow} has a task run after each event on some tables. */
    public LiveQueries(
            String name,
            Workers workers,
            Supplier<DataSource> dataSource,
            SchemaClock clock,
            LiveCalls liveCalls,
            Duration reviewInterval,
            BiFunction<Set<TableName>, Runnable, Subscription> follow) {
        this.workers = workers;
        this.dataSource = dataSource;
        this.clock = clock;
        this.liveCalls = liveCalls;
        this.reviewInterval = reviewInterval;
        this.follow = follow;
        // A thread for each that is busy, so that a stuck consumer holds up no other.
        this.threads = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                10,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                work -> Threads.create("observer-query-" + name, work));
    }

    public <T> Subscription watch(
            Query<T> query, QueryDialect dialect, Consumer<List<T>> consumer, Consumer<RuntimeException> errors) {
        query.requireRead(dialect.syntax());
        Map<String, @Nullable Object> scope = requireNonNull(new JdbcTemplate(dataSource.get())
                .execute((Connection connection) -> dialect.scope(connection, query.sql())));
        LiveQuery<T> live = new LiveQuery<>(this, query, dialect, scope, consumer, errors);
        open.add(live);
        startReviews(dialect);
        // A caller in a transaction may hold the pool's only connection.
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            execute(live::work);
        } else {
            live.first();
        }
        return live;
    }

    private synchronized void startReviews(QueryDialect dialect) {
        if (review == null) {
            review = new PeriodicTask(workers, "query-review", reviewInterval, () -> {
                open.forEach(LiveQuery::review);
                startWaiting();
                lookForChanges(dialect);
                return true;
            });
        }
    }

    /** No event tells that time has passed, or that another client has redefined a view. */
    private void lookForChanges(QueryDialect dialect) {
        open.stream().filter(LiveQuery::readsClock).forEach(LiveQuery::markDue);
        if (!open.isEmpty()) {
            String version = read(
                    "", connection -> dialect.read(connection, Map.of(), () -> dialect.definitionsVersion(connection)));
            open.forEach(query -> query.definitionsAre(version));
        }
    }

    public boolean isOwnThread() {
        return working.contains(Thread.currentThread());
    }

    public boolean await(Deadline deadline) {
        open.forEach(LiveQuery::review);
        return open.stream().allMatch(query -> query.await(deadline));
    }

    /** Ends the threads. The tables need not be given up, since the observer is ending too. */
    public synchronized void close() {
        if (review != null) {
            review.stop();
        }
        open.clear();
        waiting.clear();
        threads.shutdownNow();
    }

    void execute(Runnable work) {
        waiting.add(work);
        startWaiting();
    }

    // A thread that waits for a permit has the first claim, and comes here when it is done.
    private void startWaiting() {
        while (!waiting.isEmpty() && !connections.hasQueuedThreads() && connections.tryAcquire()) {
            try {
                threads.execute(this::runNext);
            } catch (RejectedExecutionException | OutOfMemoryError noThread) {
                connections.release();
                LOG.debug("Could not start a thread for a live query. The next review tries again.", noThread);
                return;
            }
        }
    }

    private void runNext() {
        Thread thread = Thread.currentThread();
        working.add(thread);
        admitted.add(thread);
        try {
            Runnable work = waiting.poll();
            if (work != null) {
                work.run();
            }
        } finally {
            working.remove(thread);
            if (admitted.remove(thread)) {
                release();
            }
        }
    }

    private void release() {
        connections.release();
        startWaiting();
    }

    <T> T read(String sql, SqlFunction<Connection, T> work) {
        if (!admitted.remove(Thread.currentThread())) {
            connections.acquireUninterruptibly();
        }
        try {
            return DataSources.withConnection(dataSource.get(), work);
        } catch (SQLException failure) {
            throw Objects.requireNonNullElseGet(
                    new SQLExceptionSubclassTranslator().translate("A live query", sql, failure),
                    () -> new UncategorizedSQLException("A live query", sql, failure));
        } finally {
            release();
        }
    }

    Subscription follow(Set<TableName> tables, Runnable task) {
        return follow.apply(tables, task);
    }

    long schemaTime() {
        return clock.now();
    }

    LiveCalls liveCalls() {
        return liveCalls;
    }

    void forget(LiveQuery<?> query) {
        open.remove(query);
    }
}

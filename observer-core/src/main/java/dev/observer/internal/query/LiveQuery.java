package dev.observer.internal.query;

import dev.observer.Subscription;
import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One live query. The delivery thread only marks it as due; it runs, and its consumer is called, on another. */
final class LiveQuery<T> implements Subscription {
    /** The ways in which any of the databases tells the time. A word that means something else only costs some runs. */
    private static final Pattern CLOCK = Pattern.compile(
            "(?i)\\b(now|current_(date|time|timestamp)|localtime(stamp)?|(clock|statement|transaction|utc)_timestamp"
                    + "|utc_(date|time)|sysdate|curdate|curtime|timeofday)\\b|'(today|tomorrow|yesterday)'|\\bage\\s*\\("
                    + "|\\b(date|time|datetime|julianday|unixepoch|unix_timestamp)\\s*\\(\\s*0?\\)");

    private final LiveQueries owner;
    private final Query<T> query;
    private final QueryDialect dialect;
    private final Map<String, @Nullable Object> scope;
    private final Consumer<List<T>> consumer;
    private final Consumer<RuntimeException> errors;
    private final AtomicLong asked = new AtomicLong(1);
    private final AwaitableCounter done = new AwaitableCounter();
    private final AtomicBoolean busy = new AtomicBoolean(true);
    private final Set<TableName> followed = new HashSet<>();
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
    private volatile long schemaTime = SchemaClock.IN_FLUX;
    private final AtomicBoolean redefined = new AtomicBoolean();
    private volatile @Nullable String definitionsVersion;
    private volatile boolean readsClock;
    private volatile boolean closed;
    private volatile boolean failing;
    private Query.@Nullable Result<T> last;

    /** It starts out busy, until {@link #first} or {@link #work} has run. */
    LiveQuery(
            LiveQueries owner,
            Query<T> query,
            QueryDialect dialect,
            Map<String, @Nullable Object> scope,
            Consumer<List<T>> consumer,
            Consumer<RuntimeException> errors) {
        this.owner = owner;
        this.query = query;
        this.dialect = dialect;
        this.scope = scope;
        this.consumer = consumer;
        this.errors = errors;
    }

    /** The first round, on the caller's thread, which gets its exception. */
    void first() {
        try {
            round();
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
        done.advanceTo(1);
        busy.set(false);
        runIfDue();
    }

    void markDue() {
        asked.incrementAndGet();
        runIfDue();
    }

    /** A view can change without any event on a table, and a failure may have passed. */
    void review() {
        if (failing || schemaTime != owner.schemaTime()) {
            markDue();
        }
    }

    boolean readsClock() {
        return readsClock;
    }

    void definitionsAre(String version) {
        if (definitionsVersion != null && !version.equals(definitionsVersion)) {
            redefined.set(true);
            markDue();
        }
    }

    boolean await(Deadline deadline) {
        return done.await(asked.get(), deadline);
    }

    private void runIfDue() {
        if (!closed && done.count() < asked.get() && busy.compareAndSet(false, true)) {
            boolean started = false;
            try {
                owner.execute(this::work);
                started = true;
            } finally {
                if (!started) {
                    failing = true;
                    busy.set(false);
                }
            }
        }
    }

    /** One round serves all that has asked for one so far, which is what coalesces a burst. */
    void work() {
        long serving = asked.get();
        try {
            round();
            failing = false;
        } catch (RuntimeException failure) {
            if (!failing && !closed) {
                call(() -> errors.accept(failure));
            }
            failing = true;
            last = null;
        } catch (Error failure) {
            // The next review runs it again.
            failing = true;
            throw failure;
        } finally {
            done.advanceTo(serving);
            busy.set(false);
            runIfDue();
        }
    }

    private void round() {
        Query.Result<T> result = read();
        if (!closed && !result.sameAs(last)) {
            last = result;
            call(() -> consumer.accept(result.rows()));
        }
    }

    // A result counts only if all its tables were followed before it was read, so no commit can slip in between.
    private Query.Result<T> read() {
        while (true) {
            long now = owner.schemaTime();
            if (redefined.getAndSet(false)) {
                schemaTime = SchemaClock.IN_FLUX;
            }
            Set<TableName> unfollowed = new HashSet<>();
            Query.Result<T> result = owner.read(
                    query.sql(),
                    connection -> dialect.read(connection, scope, () -> {
                        if (now == schemaTime && now != SchemaClock.IN_FLUX) {
                            return query.run(connection);
                        }
                        // Taken first, so that a change during the query is noticed.
                        definitionsVersion = dialect.definitionsVersion(connection);
                        Query.Result<T> rows = query.run(connection);
                        QueryDialect.Reads reads = dialect.reads(connection, query.sql());
                        unfollowed.addAll(reads.tables());
                        readsClock = CLOCK.matcher(query.sql() + " " + reads.definitions())
                                .find();
                        return rows;
                    }));
            unfollowed.removeAll(followed);
            if (unfollowed.isEmpty() || closed) {
                schemaTime = now;
                return result;
            }
            subscriptions.add(owner.follow(unfollowed, this::markDue));
            followed.addAll(unfollowed);
            if (closed) {
                close();
            }
        }
    }

    private void call(Runnable theirs) {
        try {
            theirs.run();
        } catch (RuntimeException | Error failure) {
            owner.liveCalls().failed("of a live query", null, failure);
        }
    }

    @Override
    public void close() {
        closed = true;
        owner.forget(this);
        done.advanceTo(Long.MAX_VALUE);
        subscriptions.forEach(Subscription::close);
    }
}

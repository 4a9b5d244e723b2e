package dev.observer.internal.durable.listener;

import dev.observer.DurableConsumers;
import dev.observer.internal.config.Retry;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Concurrency;
import dev.observer.internal.delivery.Dispatcher;
import dev.observer.internal.durable.DatabaseUnavailableException;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.durable.listener.ListenerMethods.Unit;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Gives chunks to a durable listener's methods, in turn or in parallel, until each is handled or parked as a dead letter. */
final class RetryingDelivery {

    private static final Log LOG = LogFactory.getLog(RetryingDelivery.class);

    private final String name;
    private final ListenerMethods methods;
    private final Retry retry;
    private final int maxBatchSize;
    private final long bufferSize;
    private final @Nullable Parallelism parallelism;
    private @Nullable ParallelDelivery parallel;
    private @Nullable Dispatcher dispatcher;

    RetryingDelivery(String name, ListenerMethods methods, @Nullable Parallelism parallelism, Settings settings) {
        this.name = name;
        this.methods = methods;
        this.parallelism = parallelism == null || parallelism.concurrency().calls() == 1 ? null : parallelism;
        this.retry = settings.retry(name);
        this.maxBatchSize = settings.delivery().maxBatchSize();
        this.bufferSize = settings.delivery().bufferSize();
    }

    /** The calls that run at once, if any have been made. */
    @Nullable
    ParallelDelivery parallel() {
        return parallel;
    }

    /** Whether a call's effects are committed with the cursor. */
    boolean isExactlyOnce() {
        return methods.transaction() != null && parallelism == null;
    }

    /** {@code inLog} says that the chunks come from the log or from a snapshot, so that the cursor follows them. */
    void deliver(List<Chunk> chunks, ListenerContext session, boolean inLog) throws SQLException {
        if (parallelism != null) {
            deliverAtOnce(chunks, parallelism, session, inLog);
            return;
        }
        // In a transaction a failure undoes the whole part, so there is no harm in trying it whole first.
        Unit unit = methods.largest() == Unit.EVENT && methods.transaction() != null ? Unit.PART : methods.largest();
        for (List<Chunk> piece : cut(chunks, unit)) {
            insist(piece, session, inLog);
        }
    }

    private void deliverAtOnce(List<Chunk> chunks, Parallelism how, ListenerContext session, boolean inLog)
            throws SQLException {
        ParallelDelivery delivery = parallel != null ? parallel : startParallel(how.concurrency(), session);
        for (Chunk chunk : chunks) {
            for (List<Chunk> one : cut(List.of(chunk), Unit.EVENT)) {
                Set<Object> keys = how.keysOf(one.get(0));
                if (keys == null) {
                    delivery.drain();
                    insist(one, session, inLog);
                } else {
                    delivery.add(
                            one.get(0),
                            keys,
                            chunk.size() / chunk.entries().size(),
                            inLog ? LogPosition.after(one.get(0)) : null);
                }
            }
        }
    }

    private ParallelDelivery startParallel(Concurrency concurrency, ListenerContext session) {
        // Each call has listeners of its own, since they keep what they have been given.
        KeyedCalls<ParallelDelivery.Change> calls = new KeyedCalls<>(
                name,
                concurrency,
                methods.largest() == Unit.BATCH ? maxBatchSize : 1,
                changes -> methods.call(
                        methods.dispatchers().get(),
                        changes.stream().map(ParallelDelivery.Change::chunk).toList(),
                        session,
                        connection -> true),
                session::mayCall);
        parallel = new ParallelDelivery(
                session,
                calls,
                new ParallelDelivery.Failures() {
                    @Override
                    public Optional<Duration> after(Chunk chunk, Throwable failure, int attempts) throws SQLException {
                        if (failure instanceof RestartOrPause || failure instanceof DatabaseUnavailableException) {
                            throw (RuntimeException) failure;
                        }
                        return parksAtOnce(chunk, failure, attempts, null, session)
                                ? Optional.empty()
                                : Optional.of(retry.delayAfter(attempts));
                    }

                    @Override
                    public boolean skips(Chunk chunk, Throwable failure) throws SQLException {
                        return session.failing().isSkipped(chunk) && parkSkipped(chunk, failure, null, session);
                    }
                },
                bufferSize);
        return parallel;
    }

    void drain() throws SQLException {
        if (parallel != null) {
            parallel.drain();
        }
    }

    private void insist(List<Chunk> piece, ListenerContext session, boolean inLog) throws SQLException {
        LogPosition end = inLog ? LogPosition.after(piece.get(piece.size() - 1)) : null;
        for (int attempts = 0; ; ) {
            session.check();
            Throwable failure = attempt(piece, session, connection -> {
                session.saveIn(connection, end);
                return true;
            });
            if (failure == null) {
                break;
            }
            List<List<Chunk>> smaller = halve(piece);
            if (smaller.size() > 1) {
                for (List<Chunk> part : smaller) {
                    insist(part, session, inLog);
                }
                return;
            }
            if (failure instanceof YieldedException) {
                continue;
            }
            attempts++;
            Chunk chunk = piece.get(0);
            if (parksAtOnce(chunk, failure, attempts, end, session)
                    || (!session.pauseUnlessSkipped(chunk, retry.delayAfter(attempts))
                            && parkSkipped(chunk, failure, end, session))) {
                break;
            }
        }
        if (end != null) {
            session.advance(end);
        } else {
            session.handled(LogPosition.after(piece.get(piece.size() - 1)));
        }
    }

    /** Finds what a method fails on in few calls. It is one piece if the methods can take no less. */
    private List<List<Chunk>> halve(List<Chunk> piece) {
        if (piece.size() > 1) {
            return List.of(piece.subList(0, piece.size() / 2), piece.subList(piece.size() / 2, piece.size()));
        }
        Chunk chunk = piece.get(0);
        int size = chunk.entries().size();
        return size == 1 || methods.smallest() != Unit.EVENT
                ? List.of(piece)
                : List.of(
                        List.of(chunk.with(chunk.entries().subList(0, size / 2), false)),
                        List.of(chunk.with(chunk.entries().subList(size / 2, size), chunk.last())));
    }

    /** Reports a failure. False if it is to be tried again. */
    private boolean parksAtOnce(
            Chunk chunk, Throwable failure, int attempts, @Nullable LogPosition end, ListenerContext session)
            throws SQLException {
        session.check();
        String failed = failedAt(chunk);
        session.countFailure();
        if (retry.givesUp(failure, attempts)) {
            LOG.error(failed + ". After attempt " + attempts + " that is parked as a dead letter.", failure);
            session.park(chunk, failure.toString(), end);
            return true;
        }
        LOG.warn(failed + ", and tries again in " + retry.delayAfter(attempts).toMillis() + "ms.", failure);
        session.failing().note(chunk, failure, attempts, retry.delayAfter(attempts));
        if (session.failing().isOldest(chunk) || session.record().state() == DurableConsumers.State.ACTIVE) {
            session.report(DurableConsumers.State.RETRYING, describe(failure) + " at " + describe(chunk));
        }
        return false;
    }

    private boolean parkSkipped(Chunk chunk, Throwable failure, @Nullable LogPosition end, ListenerContext session)
            throws SQLException {
        session.park(chunk, failure.toString(), end);
        LOG.warn(failedAt(chunk) + ". That is parked as a dead letter, since an operator has skipped it.");
        return true;
    }

    private String failedAt(Chunk chunk) {
        return "Durable listener \"" + name + "\" failed at " + chunk.position(chunk.lastEntry()) + " on "
                + chunk.lastEntry().tables();
    }

    private static String describe(Chunk chunk) {
        Entry last = chunk.lastEntry();
        return chunk.position(last) + (last instanceof Entry.Change change ? ", " + change.operation() : "") + " on "
                + last.tables();
    }

    /** Returns what the methods threw, or null. {@code inTransaction} follows them in their transaction, if they have one. */
    @Nullable
    Throwable attempt(List<Chunk> piece, ListenerContext session, SqlFunction<Connection, ?> inTransaction) {
        Dispatcher current =
                dispatcher != null ? dispatcher : methods.dispatchers().get();
        dispatcher = null;
        Throwable failure = methods.call(current, piece, session, inTransaction);
        if (failure instanceof RestartOrPause || failure instanceof DatabaseUnavailableException) {
            throw (RuntimeException) failure;
        }
        dispatcher = failure == null ? current : null;
        return failure;
    }

    private static List<List<Chunk>> cut(List<Chunk> chunks, Unit unit) {
        return switch (unit) {
            case BATCH -> chunks.isEmpty() ? List.of() : List.of(chunks);
            case PART -> chunks.stream().map(List::of).toList();
            case EVENT ->
                chunks.stream()
                        .flatMap(chunk -> IntStream.range(0, chunk.entries().size())
                                .mapToObj(i -> List.of(chunk.with(
                                        List.of(chunk.entries().get(i)),
                                        chunk.last() && i == chunk.entries().size() - 1))))
                        .toList();
        };
    }

    static String describe(Throwable failure) {
        // Other messages may hold row data.
        if (failure instanceof ConfigurationException own) {
            return own.problem();
        }
        return failure instanceof SQLException own
                ? DataSources.describe(own)
                : failure.getClass().getName();
    }

    void reset() {
        dispatcher = null;
        if (parallel != null) {
            parallel.close();
        }
        parallel = null;
    }
}

package dev.observer.internal.durable;

import dev.observer.DurableConsumers;
import dev.observer.SnapshotSignal;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Retry;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.delivery.Dispatcher;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.store.ConsumerStore;
import dev.observer.internal.store.Storage;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Delivers the log to the methods that share a durable name, and retries or parks what they fail on. */
public final class ListenerSink implements Sink {

    private static final Log LOG = LogFactory.getLog(ListenerSink.class);

    /** The most that the methods take in one call, and the least that they can be given. */
    public enum Unit {
        EVENT,
        PART,
        BATCH
    }

    /**
     * The methods of one name.
     *
     * @param dispatchers makes a dispatcher to them
     * @param receivesGaps whether one of them is told of {@code ChangesMissed}
     * @param transaction null if they run in none
     */
    public record Methods(
            Supplier<Dispatcher> dispatchers,
            Unit largest,
            Unit smallest,
            boolean receivesGaps,
            @Nullable Transactions transaction) {
        /** One listener that runs in no transaction, receives of no gap, and can take single events. */
        public static Methods of(Events events, TableFilter tables, Supplier<Listener> listeners, Unit largest) {
            return new Methods(
                    () -> {
                        Dispatcher dispatcher = new Dispatcher(events);
                        dispatcher.add(tables, listeners.get());
                        return dispatcher;
                    },
                    largest,
                    Unit.EVENT,
                    false,
                    null);
        }
    }

    private final ConsumerSpec spec;
    private final Methods methods;
    private final Retry retry;
    private final int maxBatchSize;
    private final long bufferSize;
    private final @Nullable Parallelism parallelism;
    private @Nullable ParallelDelivery parallel;
    private @Nullable Dispatcher dispatcher;
    private @Nullable ConsumerSession lettersRetriedIn;

    public ListenerSink(ConsumerSpec spec, Methods methods, Settings settings) {
        this(spec, methods, null, settings);
    }

    public ListenerSink(ConsumerSpec spec, Methods methods, @Nullable Parallelism parallelism, Settings settings) {
        this.parallelism = parallelism == null || parallelism.concurrency().calls() == 1 ? null : parallelism;
        this.bufferSize = settings.delivery().bufferSize();
        this.spec = spec;
        this.methods = methods;
        this.retry = settings.retry(spec.name());
        this.maxBatchSize = settings.delivery().maxBatchSize();
    }

    /** Delivers the dead letters that an operator has asked for, once each. */
    @Override
    public void prepare(ConsumerSession run) throws SQLException {
        if (run.equals(lettersRetriedIn)) {
            return;
        }
        Storage storage = run.storage();
        for (List<ConsumerStore.Letter> due = due(storage); !due.isEmpty(); due = due(storage)) {
            for (ConsumerStore.Letter letter : due) {
                run.check();
                Throwable failure = attempt(
                        List.of(letter.chunk()),
                        run,
                        connection -> requireUnparked(storage, connection, letter.chunk()));
                if (failure != null) {
                    LOG.warn("Durable listener \"" + spec.name() + "\" failed on a dead letter again.", failure);
                }
                storage.state()
                        .write(connection -> failure == null
                                ? storage.state().consumers().unpark(connection, spec.name(), letter.chunk())
                                : storage.state()
                                                .consumers()
                                                .park(connection, spec.name(), letter.chunk(), failure.toString())
                                        > 0);
            }
        }
        lettersRetriedIn = run;
    }

    private boolean requireUnparked(Storage storage, Connection connection, Chunk chunk) throws SQLException {
        if (!storage.state().consumers().unpark(connection, spec.name(), chunk)) {
            throw RestartOrPause.restart();
        }
        return true;
    }

    private List<ConsumerStore.Letter> due(Storage storage) throws SQLException {
        return storage.state().read(connection -> storage.state().consumers().dueLetters(connection, spec.name()));
    }

    @Override
    public void snapshot(ConsumerSession run) throws SQLException, IOException {
        if (!spec.snapshot()) {
            reportPassedOver(run);
            return;
        }
        try (SnapshotFile snapshotFile = run.snapshotFile(
                run.storage().snapshots().layouts(run.selection()).stream()
                        .map(Layout::table)
                        .toList(),
                maxBatchSize)) {
            send(snapshotFile, run);
            run.finishSnapshot(snapshotFile.bookmark());
        }
    }

    @Override
    public void snapshotSome(ConsumerSession run, PartialSnapshot some) throws SQLException, IOException {
        if (!spec.snapshot()) {
            // It was asked of an earlier declaration.
            some.finish();
            return;
        }
        try (SnapshotFile snapshotFile = some.take(run.selection(), maxBatchSize)) {
            send(snapshotFile, run);
            some.markSent();
        }
    }

    private void send(SnapshotFile snapshotFile, ConsumerSession run) throws SQLException, IOException {
        deliver(List.of(snapshotFile.signal(SnapshotSignal.Kind.STARTED)), run, false);
        for (Chunk chunk = snapshotFile.next(); chunk != null; chunk = snapshotFile.next()) {
            deliver(List.of(chunk), run, false);
        }
        deliver(List.of(snapshotFile.signal(SnapshotSignal.Kind.FINISHED)), run, false);
    }

    @Override
    public boolean timesItsCalls() {
        return true;
    }

    private void reportPassedOver(ConsumerSession run) throws SQLException {
        ChangeLog log = run.storage().log();
        Chunk gap = Chunk.ofGap(
                run.bookmark().place(),
                run.selection().gapTables(log.tablesSince(0), log.naming()),
                "an instance that declares the listener with other tables has moved its cursor");
        if (methods.receivesGaps()) {
            deliver(List.of(gap), run, false);
        } else {
            meet((Entry.Gap) gap.lastEntry(), gap.with(gap.entries(), false), run);
        }
        run.finishSnapshot(run.bookmark());
    }

    @Override
    public void accept(List<Chunk> chunks, ConsumerSession run) throws SQLException {
        List<Chunk> before = new ArrayList<>();
        for (Chunk chunk : chunks) {
            warnOfOtherWriters(chunk, run);
            Entry gap = methods.receivesGaps() && !spec.snapshot()
                    ? null
                    : chunk.entries().stream()
                            .filter(entry ->
                                    entry instanceof Entry.Gap found && (spec.snapshot() || !found.isFromOtherWriter()))
                            .findFirst()
                            .orElse(null);
            if (gap != null) {
                int at = chunk.entries().indexOf(gap);
                if (at > 0) {
                    before.add(chunk.with(chunk.entries().subList(0, at), false));
                }
                deliver(before, run, true);
                drain();
                meet(
                        (Entry.Gap) gap,
                        chunk.with(
                                List.of(gap),
                                chunk.last() && at == chunk.entries().size() - 1),
                        run);
                return;
            }
            before.add(chunk);
        }
        deliver(before, run, true);
    }

    private void warnOfOtherWriters(Chunk chunk, ConsumerSession run) throws SQLException {
        for (Entry entry : methods.receivesGaps() || spec.snapshot() ? List.<Entry>of() : chunk.entries()) {
            if (entry instanceof Entry.Gap gap && gap.isFromOtherWriter()) {
                run.warn("changes to " + gap.tables() + " may have been missed, because " + gap.reason()
                        + ". Make up for them and call DurableConsumers.retry; or see observer.sqlite.other-writers.");
            }
        }
    }

    private void meet(Entry.Gap gap, Chunk alone, ConsumerSession run) throws SQLException {
        if (spec.snapshot()) {
            LOG.warn("Durable listener \"" + spec.name() + "\" is sent all rows again, because " + gap.reason() + ".");
            run.requestSnapshot();
        } else {
            run.pauseAfter(
                    LogPosition.after(alone),
                    "changes to " + gap.tables() + " may have been missed, because " + gap.reason()
                            + ". Make up for them and call DurableConsumers.retry or resume; or give the listener a method for ChangesMissed, or snapshot = true.");
        }
    }

    // In a transaction a failure undoes the whole part, so there is no harm in trying it whole first.
    private void deliver(List<Chunk> chunks, ConsumerSession run, boolean inLog) throws SQLException {
        if (parallelism != null) {
            deliverAtOnce(chunks, parallelism, run, inLog);
            return;
        }
        Unit unit = methods.largest() == Unit.EVENT && methods.transaction() != null ? Unit.PART : methods.largest();
        for (List<Chunk> piece : cut(chunks, unit)) {
            insist(piece, run, inLog);
        }
    }

    private void deliverAtOnce(List<Chunk> chunks, Parallelism how, ConsumerSession run, boolean inLog)
            throws SQLException {
        ParallelDelivery delivery = parallel != null ? parallel : startParallel(how.concurrency(), run);
        for (Chunk chunk : chunks) {
            for (List<Chunk> one : cut(List.of(chunk), Unit.EVENT)) {
                Set<Object> keys = how.keysOf(one.get(0));
                if (keys == null) {
                    delivery.drain();
                    insist(one, run, inLog);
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

    private ParallelDelivery startParallel(Concurrency concurrency, ConsumerSession run) {
        // Each call has listeners of its own, since they keep what they have been given.
        KeyedCalls<ParallelDelivery.Change> calls = new KeyedCalls<>(
                spec.name(),
                concurrency,
                methods.largest() == Unit.BATCH ? maxBatchSize : 1,
                changes -> call(
                        methods.dispatchers().get(),
                        changes.stream().map(ParallelDelivery.Change::chunk).toList(),
                        run,
                        connection -> true),
                run::mayCall);
        parallel = new ParallelDelivery(
                run,
                calls,
                new ParallelDelivery.Failures() {
                    @Override
                    public Optional<Duration> after(Chunk chunk, Throwable failure, int attempts) throws SQLException {
                        if (failure instanceof RestartOrPause || failure instanceof DatabaseUnavailableException) {
                            throw (RuntimeException) failure;
                        }
                        return parksAtOnce(chunk, failure, attempts, null, run)
                                ? Optional.empty()
                                : Optional.of(retry.delayAfter(attempts));
                    }

                    @Override
                    public boolean skips(Chunk chunk, Throwable failure) throws SQLException {
                        return run.failing().isSkipped(chunk) && parkSkipped(chunk, failure, null, run);
                    }
                },
                bufferSize);
        return parallel;
    }

    private void drain() throws SQLException {
        if (parallel != null) {
            parallel.drain();
        }
    }

    @Override
    public void reached(LogPosition place, ConsumerSession run) throws SQLException {
        if (parallel != null) {
            parallel.reached(place);
        } else {
            run.advance(place);
        }
    }

    @Override
    public boolean awaitIdle(ConsumerSession run, long news) throws SQLException {
        return parallel != null ? parallel.awaitIdle(news) : Sink.super.awaitIdle(run, news);
    }

    private void insist(List<Chunk> piece, ConsumerSession run, boolean inLog) throws SQLException {
        LogPosition end = inLog ? LogPosition.after(piece.get(piece.size() - 1)) : null;
        for (int attempts = 1; ; attempts++) {
            run.check();
            Throwable failure = attempt(piece, run, connection -> {
                run.saveIn(connection, end);
                return true;
            });
            if (failure == null) {
                break;
            }
            List<List<Chunk>> smaller = halve(piece);
            if (smaller.size() > 1) {
                for (List<Chunk> part : smaller) {
                    insist(part, run, inLog);
                }
                return;
            }
            Chunk chunk = piece.get(0);
            if (parksAtOnce(chunk, failure, attempts, end, run)
                    || (!run.pauseUnlessSkipped(chunk, retry.delayAfter(attempts))
                            && parkSkipped(chunk, failure, end, run))) {
                break;
            }
        }
        if (end != null) {
            run.advance(end);
        } else {
            run.handled(LogPosition.after(piece.get(piece.size() - 1)));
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
            Chunk chunk, Throwable failure, int attempts, @Nullable LogPosition end, ConsumerSession run)
            throws SQLException {
        run.check();
        String failed = failedAt(chunk);
        run.countFailure();
        if (retry.givesUp(failure, attempts)) {
            LOG.error(failed + ". After attempt " + attempts + " that is parked as a dead letter.", failure);
            run.park(chunk, failure.toString(), end);
            return true;
        }
        LOG.warn(failed + ", and tries again in " + retry.delayAfter(attempts).toMillis() + "ms.", failure);
        run.failing().note(chunk, failure);
        run.report(DurableConsumers.State.RETRYING, describe(failure) + " at " + describe(chunk));
        return false;
    }

    private boolean parkSkipped(Chunk chunk, Throwable failure, @Nullable LogPosition end, ConsumerSession run)
            throws SQLException {
        run.park(chunk, failure.toString(), end);
        LOG.warn(failedAt(chunk) + ". That is parked as a dead letter, since an operator has skipped it.");
        return true;
    }

    private String failedAt(Chunk chunk) {
        return "Durable listener \"" + spec.name() + "\" failed at " + chunk.position(chunk.lastEntry()) + " on "
                + chunk.lastEntry().tables();
    }

    private static String describe(Chunk chunk) {
        Entry last = chunk.lastEntry();
        return chunk.position(last) + (last instanceof Entry.Change change ? ", " + change.operation() : "") + " on "
                + last.tables();
    }

    /** Returns what the methods threw, or null. {@code inTransaction} follows them in their transaction, if they have one. */
    private @Nullable Throwable attempt(
            List<Chunk> piece, ConsumerSession run, SqlFunction<Connection, ?> inTransaction) {
        Dispatcher current =
                dispatcher != null ? dispatcher : methods.dispatchers().get();
        dispatcher = null;
        Throwable failure = call(current, piece, run, inTransaction);
        if (failure instanceof RestartOrPause || failure instanceof DatabaseUnavailableException) {
            throw (RuntimeException) failure;
        }
        dispatcher = failure == null ? current : null;
        return failure;
    }

    /** Any thread may make a call. */
    private @Nullable Throwable call(
            Dispatcher current, List<Chunk> piece, ConsumerSession run, SqlFunction<Connection, ?> inTransaction) {
        Transactions transaction = methods.transaction();
        try (Calls.Call call = run.beginCall()) {
            Consumer<List<Chunk>> dispatch = chunks -> current.dispatch(chunks, () -> run.proceed(call));
            if (transaction == null) {
                dispatch.accept(piece);
            } else {
                transaction.run(
                        connection -> {
                            run.storage().state().lockFirst(connection);
                            return piece;
                        },
                        dispatch,
                        inTransaction);
            }
            return null;
        } catch (RuntimeException | Error failure) {
            return failure instanceof UndeclaredThrowableException && failure.getCause() != null
                    ? failure.getCause()
                    : failure;
        } finally {
            Thread.interrupted();
        }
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

    @Override
    public String describe(Throwable failure) {
        return failure instanceof SQLException own
                ? DataSources.describe(own)
                : failure.getClass().getName();
    }

    @Override
    public void reset() {
        dispatcher = null;
        if (parallel != null) {
            parallel.close();
        }
        parallel = null;
    }
}

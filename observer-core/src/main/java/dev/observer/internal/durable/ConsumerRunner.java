package dev.observer.internal.durable;

import dev.observer.DurableConsumers;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Retry;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.delivery.Statistics;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.log.PageAccess;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.FlushRequests;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The thread of one durable consumer on this instance. It stands by while another instance holds the consumer. */
public final class ConsumerRunner {

    private static final Log LOG = LogFactory.getLog(ConsumerRunner.class);
    private static final Duration TURN = Duration.ofMillis(100);

    private final ConsumerSpec spec;
    private final Sink sink;
    private final Retry retry;
    private final Storage storage;
    private final Supplier<Selection> all;
    private final Settings settings;
    private final Statistics statistics;
    private final SharedServices shared;
    private final ConsumerLease lease;
    private final ConsumerRegistration registration;
    private final FlushRequests flushes = new FlushRequests();
    private final AtomicLong pokes = new AtomicLong();

    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean running;
    private volatile @Nullable ConsumerSession session;
    private volatile @Nullable Thread thread;

    private volatile @Nullable Deadline cutOff;
    private final ConsumerLease stallFlag;
    private final Calls.Timer timer;
    private @Nullable ConsumerRecord lastEnded;
    private int failures;

    ConsumerRunner(
            ConsumerSpec spec,
            Sink sink,
            Storage storage,
            Supplier<Selection> all,
            Settings settings,
            Statistics statistics,
            SharedServices shared) {
        this.shared = shared;
        this.statistics = statistics;
        this.spec = spec;
        this.sink = sink;
        this.retry = settings.retry(spec.name());
        this.storage = storage;
        this.all = all;
        this.settings = settings;
        this.lease = new ConsumerLease(storage, spec.name());
        this.stallFlag = new ConsumerLease(storage, ConsumerLease.stalled(spec.name()), false);
        this.timer = statistics.calls().timer(spec.name(), true);
        this.registration =
                new ConsumerRegistration(spec, storage, shared.rows(), lease, settings.selection(), this::selection);
    }

    ConsumerLease lease() {
        return lease;
    }

    ConsumerLease stallFlag() {
        return stallFlag;
    }

    Sink sink() {
        return sink;
    }

    SharedServices shared() {
        return shared;
    }

    Calls.Timer timer() {
        return timer;
    }

    /** Whether a shutdown has given up waiting for it. */
    boolean isCutOff() {
        Deadline deadline = cutOff;
        return deadline != null && deadline.hasPassed();
    }

    ConsumerRegistration registration() {
        return registration;
    }

    ReadAhead openFeed(Bookmark after) {
        Selection own = selection();
        PageAccess pages = new PageAccess(
                shared.pages(), storage.log(), own, shared.selection().get(), longestIdle());
        return new ReadAhead(
                new LogFeed(storage.log(), after, () -> own, settings.delivery().maxBatchSize(), pages), pages);
    }

    /** The reader tells it of commits, so it looks by itself only in case that is held up. */
    private Duration longestIdle() {
        return Collections.max(List.of(settings.pollInterval(), Duration.ofSeconds(1)));
    }

    String name() {
        return spec.name();
    }

    Statistics statistics() {
        return statistics;
    }

    Selection selection() {
        return sink.select(spec.within(all.get()));
    }

    /** What it knows of itself, which may be newer than what is stored. */
    public Optional<ConsumerRecord> record() {
        return Optional.ofNullable(session).map(ConsumerSession::record);
    }

    /** Whether it is waiting for live listeners. */
    boolean isHeldUp() {
        ConsumerSession current = session;
        return current != null && current.isHeldUp();
    }

    boolean isOwnThread() {
        return Thread.currentThread().equals(thread) || sink.isWorkerThread();
    }

    boolean mayRun() {
        return running && lease.isHeld();
    }

    long pokes() {
        return pokes.get();
    }

    /** An operator on this instance has stepped in. */
    public void poke() {
        pokes.incrementAndGet();
        storage.log().commitSignal().advance();
    }

    void start(Workers workers) {
        running = true;
        thread = workers.start("consumer-" + spec.name(), this::loop);
    }

    void askToStop() {
        running = false;
        storage.log().commitSignal().advance();
    }

    /** False if its listener is still busy. */
    boolean join(Duration grace) {
        cutOff = Deadline.after(grace.minusMillis(1));
        Thread ending = thread;
        Threads.join(ending, grace);
        return ending == null || !ending.isAlive();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void whenEnded(Runnable action) {
        ended.thenRun(action);
    }

    /** Waits until it has caught up, or cannot: because it is failing, paused, or runs elsewhere. */
    boolean flush(Deadline deadline) {
        return flushes.await(storage.log().commitSignal()::advance, deadline);
    }

    /** Waits a short while, during which nobody need wait for it. */
    void rest(Deadline latest) {
        long signalCount = storage.log().commitSignal().count();
        flushes.complete(flushes.latest());
        storage.log()
                .commitSignal()
                .await(signalCount + 1, Deadline.after(Duration.ofNanos(Math.min(TURN.toNanos(), latest.nanosLeft()))));
        Thread.interrupted();
    }

    private void loop() {
        while (running) {
            try {
                ConsumerSession takenOver = adopt();
                if (takenOver == null) {
                    standBy(Duration.ofMillis(500));
                } else {
                    follow(takenOver);
                }
            } catch (RestartOrPause restart) {
                LOG.debug("Durable consumer \"" + spec.name() + "\" starts again from its stored cursor.");
            } catch (SQLException | RuntimeException failure) {
                if (running && failures == 0) {
                    LOG.warn("Durable consumer \"" + spec.name() + "\" cannot reach its log, and will try again: "
                            + failure);
                }
                failures++;
                standBy(Duration.ofMillis(500));
            } finally {
                endRun();
            }
        }
        ended.complete(true);
    }

    private void standBy(Duration time) {
        long poked = pokes.get();
        for (Deadline deadline = Deadline.after(time); running && !deadline.hasPassed() && poked == pokes.get(); ) {
            long asked = flushes.latest();
            // While the log does not exist there is nothing to adopt; once it does, a caller of flush must wait for us.
            if (mayRun() && failures == 0 && flushes.isPending()) {
                return;
            }
            long signalCount = storage.log().commitSignal().count();
            flushes.complete(asked);
            storage.log().commitSignal().await(signalCount + 1, Deadline.after(TURN));
        }
    }

    private @Nullable ConsumerSession adopt() throws SQLException {
        long asked = flushes.latest();
        ConsumerRecord record = registration.takeOver();
        if (record == null) {
            flushes.complete(asked);
            return null;
        }
        session = new ConsumerSession(this, storage, lastEnded == null ? record : record.continuing(lastEnded));
        return session;
    }

    private void follow(ConsumerSession current) throws SQLException {
        current.endWait();
        while (true) {
            current.check();
            try {
                turn(current);
                failures = 0;
            } catch (Exception | Error failure) {
                current.forgetFeed();
                sink.reset();
                backOff(current, failure);
            }
        }
    }

    private void turn(ConsumerSession current) throws Exception {
        long signalCount = storage.log().commitSignal().count();
        long asked = flushes.latest();
        if (current.record().awaitsOperator()) {
            rest(Deadline.after(TURN));
            return;
        }
        sink.prepare(current);
        if (!current.stale().isEmpty()) {
            sink.repair(current);
        } else if (current.readOn() && sink.awaitIdle(current, signalCount)) {
            flushes.complete(asked);
            idle(current, signalCount);
        }
    }

    private void idle(ConsumerSession current, long signalCount) throws SQLException {
        Deadline poll = current.idleUntil(Deadline.after(longestIdle()));
        do {
            current.save(false);
            current.check();
        } while (!storage.log()
                        .commitSignal()
                        .await(signalCount + 1, poll.nanosLeft() < TURN.toNanos() ? poll : Deadline.after(TURN))
                && !Thread.interrupted()
                && !poll.hasPassed());
    }

    private void backOff(ConsumerSession current, Throwable failure) throws SQLException {
        if (failure instanceof RestartOrPause interruption) {
            String obstacle = interruption.obstacle();
            if (obstacle == null) {
                throw interruption;
            }
            if (!obstacle.equals(current.record().reason())) {
                LOG.warn("Durable consumer \"" + spec.name() + "\" is paused: " + obstacle);
            }
            current.report(DurableConsumers.State.PAUSED, obstacle);
            current.pause(settings.schemaCheckInterval());
            return;
        }
        current.check();
        String reason = failure instanceof DatabaseUnavailableException || failure instanceof TemporaryFileException
                ? String.valueOf(failure.getMessage())
                : sink.describe(failure);
        Duration delay = retry.delayAfter(++failures);
        LOG.warn("Durable consumer \"" + spec.name() + "\" failed, and tries again in " + delay.toMillis() + "ms: "
                + reason);
        current.report(DurableConsumers.State.RETRYING, reason);
        current.pause(delay);
    }

    private void endRun() {
        ConsumerSession last = session;
        sink.reset();
        if (last != null) {
            lastEnded = last.record();
            last.forgetFeed();
            try {
                last.save(true);
            } catch (SQLException | RuntimeException failure) {
                LOG.debug("Could not save the cursor. Some changes will be delivered again.", failure);
            }
        }
        session = null;
    }
}

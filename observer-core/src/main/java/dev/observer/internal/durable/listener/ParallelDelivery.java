package dev.observer.internal.durable.listener;

import dev.observer.DurableConsumers;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.state.FailureTable;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a durable listener's row changes several at once, within one {@link ListenerContext}. The cursor is kept just
 * before the oldest change that is not done, so a restart repeats some changes and loses none.
 */
final class ParallelDelivery {

    private static final Duration TURN = Duration.ofMillis(20);
    private static final int MOST_UNFINISHED = 10_000;

    private final ListenerContext session;
    private final KeyedCalls<Change> calls;
    private final Failures failures;
    private final long mostBytes;
    private Deadline nextTurn = Deadline.after(TURN);

    /** Up to here all has been handed over. Null where that is the cursor. */
    private @Nullable LogPosition read;

    /** One row change, and where the cursor may be while it is the oldest. */
    record Change(Chunk chunk, @Nullable LogPosition before) {}

    /** Decides what follows a failed call. */
    interface Failures {

        /** The time until the next attempt, or empty if the change has been parked. */
        Optional<Duration> after(Chunk chunk, Throwable failure, int attempts) throws SQLException;

        /** Parks the change if an operator wants it skipped. */
        boolean skips(Chunk chunk, Throwable failure) throws SQLException;
    }

    ParallelDelivery(ListenerContext session, KeyedCalls<Change> calls, Failures failures, long mostBytes) {
        this.session = session;
        this.calls = calls;
        this.failures = failures;
        this.mostBytes = mostBytes;
    }

    /** Waits while too much is unfinished. {@code end} is null if the cursor does not follow the row. */
    void add(Chunk row, Set<Object> keys, long size, @Nullable LogPosition end) throws SQLException {
        awaitUntil(() -> calls.hasRoom(MOST_UNFINISHED, mostBytes));
        calls.add(new Change(row, read), keys, size);
        read = end;
        if (nextTurn.hasPassed()) {
            settle();
        }
    }

    /** The log holds nothing more for this listener up to here. */
    void reached(LogPosition position) {
        read = position;
    }

    /** Waits until all is done, so that the caller can move the cursor itself. */
    void drain() throws SQLException {
        awaitUntil(() -> calls.oldest().isEmpty());
        settle();
        read = null;
    }

    /** Waits until only retries are left. False if the log may have grown first. */
    boolean awaitIdle(long signalCount) throws SQLException {
        AwaitableCounter log = session.storage().log().commitSignal();
        awaitUntil(() -> !calls.isBusy() || log.count() != signalCount);
        settle();
        calls.untilNextRetry().ifPresent(session::turnAgainWithin);
        return !calls.isBusy();
    }

    /** Waits for the calls under way, and moves the cursor past them. */
    void close() {
        calls.close();
        moveCursor();
    }

    private void awaitUntil(BooleanSupplier done) throws SQLException {
        while (!done.getAsBoolean()) {
            settle();
            if (calls.isBusy()) {
                calls.await(TURN);
            } else if (!done.getAsBoolean()) {
                session.pause(
                        Collections.min(List.of(TURN, calls.untilNextRetry().orElse(Duration.ZERO))));
            }
        }
    }

    private void settle() throws SQLException {
        nextTurn = Deadline.after(TURN);
        session.check();
        for (var next = calls.nextFailure(); next.isPresent(); next = calls.nextFailure()) {
            KeyedCalls<Change>.Call call = next.get();
            failures.after(call.item().chunk(), call.failure(), call.attempts())
                    .ifPresentOrElse(delay -> calls.retry(call, delay), () -> calls.giveUp(call));
        }
        for (KeyedCalls<Change>.Call call : calls.delayed()) {
            if (failures.skips(call.item().chunk(), call.failure())) {
                calls.giveUp(call);
            }
        }
        moveCursor();
        if (read != null && read.epoch() == session.bookmark().position().epoch()) {
            session.failing().handled(session.bookmark().position());
        }
        if (session.record().state() != DurableConsumers.State.ACTIVE) {
            Set<LogPosition> failing = calls.failing().stream()
                    .map(change -> FailureTable.positionOf(change.chunk()))
                    .collect(Collectors.toSet());
            session.failing()
                    .forget(position ->
                            !failing.contains(position) && session.failing().isOwn(position));
            if (failing.isEmpty()) {
                session.recovered();
            }
        }
        session.save(false);
    }

    private void moveCursor() {
        Optional<Change> oldest = calls.oldest();
        LogPosition done = oldest.isPresent() ? oldest.get().before() : read;
        if (done != null && !session.bookmark().position().covers(done)) {
            session.checkpoint(done);
        }
    }
}

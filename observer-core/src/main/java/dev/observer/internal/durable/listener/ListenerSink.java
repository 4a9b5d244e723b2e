package dev.observer.internal.durable.listener;

import dev.observer.SnapshotSignal;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.PartialSnapshot;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.state.DeadLetterTable;
import dev.observer.internal.state.StoredDeadLetter;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Decides what the methods that share a durable name are given: the log, snapshots, gaps and dead letters. */
public final class ListenerSink implements Sink {

    private static final Log LOG = LogFactory.getLog(ListenerSink.class);

    private final ConsumerSpec spec;
    private final boolean receivesGaps;
    private final int maxBatchSize;
    private final RetryingDelivery delivery;
    private @Nullable ListenerContext lettersRetriedIn;

    public ListenerSink(ConsumerSpec spec, ListenerMethods methods, Settings settings) {
        this(spec, methods, null, settings);
    }

    public ListenerSink(
            ConsumerSpec spec, ListenerMethods methods, @Nullable Parallelism parallelism, Settings settings) {
        this.spec = spec;
        this.receivesGaps = methods.receivesGaps();
        this.maxBatchSize = settings.delivery().maxBatchSize();
        this.delivery = new RetryingDelivery(spec.name(), methods, parallelism, settings);
    }

    /** Delivers the dead letters that an operator has asked for, once each. */
    @Override
    public void prepare(SinkContext context) throws SQLException {
        ListenerContext session = context.forListener();
        if (session.equals(lettersRetriedIn)) {
            return;
        }
        DeadLetterTable letters = session.storage().deadLetters(spec.name());
        for (List<StoredDeadLetter> due = letters.due(); !due.isEmpty(); due = letters.due()) {
            for (StoredDeadLetter letter : due) {
                session.check();
                Throwable failure = delivery.attempt(
                        List.of(letter.chunk()),
                        session,
                        connection -> requireUnparked(letters.unpark(connection, letter)));
                if (failure instanceof YieldedException) {
                    continue;
                }
                if (failure == null) {
                    letters.discard(letter.id());
                } else {
                    LOG.warn("Durable listener \"" + spec.name() + "\" failed on a dead letter again.", failure);
                    letters.parkAgain(letter, failure.toString());
                }
            }
        }
        // A listener that keeps track of its place in the log must not take a dead letter for that.
        delivery.reset();
        lettersRetriedIn = session;
    }

    private static boolean requireUnparked(boolean unparked) {
        if (!unparked) {
            throw RestartOrPause.restart();
        }
        return true;
    }

    @Override
    public void snapshot(SinkContext context) throws SQLException, IOException {
        ListenerContext session = context.forListener();

        try (SnapshotFile snapshotFile = session.snapshotFile(
                session.storage().snapshots().layouts(session.selection()).stream()
                        .map(Layout::table)
                        .toList(),
                maxBatchSize)) {
            send(snapshotFile, session);
            session.finishSnapshot(snapshotFile.bookmark());
        }
    }

    @Override
    public void snapshotSome(SinkContext context, PartialSnapshot some) throws SQLException, IOException {
        ListenerContext session = context.forListener();
        if (!spec.snapshot()) {
            // It was asked of an earlier declaration.
            some.finish();
            return;
        }
        try (SnapshotFile snapshotFile = some.take(session.selection(), maxBatchSize)) {
            send(snapshotFile, session);
            some.markSent();
        }
    }

    private void send(SnapshotFile snapshotFile, ListenerContext session) throws SQLException, IOException {
        // The rows reflect changes too.
        session.awaitLiveListeners(session.storage().log().head());
        delivery.deliver(List.of(snapshotFile.signal(SnapshotSignal.Kind.STARTED)), session, false);
        for (Chunk chunk = snapshotFile.next(); chunk != null; chunk = snapshotFile.next()) {
            delivery.deliver(List.of(chunk), session, false);
        }
        delivery.deliver(List.of(snapshotFile.signal(SnapshotSignal.Kind.FINISHED)), session, false);
    }

    @Override
    public boolean isWorkerThread() {
        return KeyedCalls.isWorkerThread();
    }

    @Override
    public boolean timesItsCalls() {
        return true;
    }

    @Override
    public void reportGap(SinkContext context) throws SQLException {
        ListenerContext session = context.forListener();
        ChangeLog log = session.storage().log();
        Chunk gap = Chunk.ofGap(
                session.bookmark().position(),
                session.selection().gapTables(log.tablesSince(0), log.naming()),
                "an instance has run the listener with other tables");
        delivery.deliver(List.of(gap), session, false);
        if (!receivesGaps) {
            // A pause would stop the listener at each deploy that follows a roll-back.
            session.warn(missed((Entry.Gap) gap.lastEntry()) + ".");
        }
        session.finishSnapshot(session.bookmark());
    }

    @Override
    public void accept(List<Chunk> chunks, SinkContext context) throws SQLException {
        ListenerContext session = context.forListener();
        Chunk last = chunks.get(chunks.size() - 1);
        // Not the transaction's end: the rest of a large one may be for other tables.
        session.awaitLiveListeners(new LogPosition(
                last.epoch(), last.transaction(), last.lastEntry().ordinal()));
        List<Chunk> before = new ArrayList<>();
        for (Chunk chunk : chunks) {
            // An outbox listener may well go through a long job by publishing its next step.
            String loop = spec.tables().get(0).wantsMessages()
                    ? null
                    : session.loops().loopAt(chunk).orElse(null);
            if (loop != null) {
                delivery.deliver(before, session, true);
                delivery.drain();
                session.pauseAfter(session.record().position(), loop);
                return;
            }
            warnOfOtherWriters(chunk, session);
            Entry gap = receivesGaps && !spec.snapshot()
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
                delivery.deliver(before, session, true);
                delivery.drain();
                meet(
                        (Entry.Gap) gap,
                        chunk.with(
                                List.of(gap),
                                chunk.last() && at == chunk.entries().size() - 1),
                        session);
                return;
            }
            before.add(chunk);
        }
        delivery.deliver(before, session, true);
    }

    private void warnOfOtherWriters(Chunk chunk, ListenerContext session) throws SQLException {
        for (Entry entry : receivesGaps || spec.snapshot() ? List.<Entry>of() : chunk.entries()) {
            if (entry instanceof Entry.Gap gap && gap.isFromOtherWriter()) {
                session.warn(missed(gap) + "; or see observer.sqlite.other-writers.");
            }
        }
    }

    private static String missed(Entry.Gap gap) {
        return "changes to " + gap.tables() + " may have been missed, because " + gap.reason()
                + ". Make up for them and call DurableConsumers.retry";
    }

    private void meet(Entry.Gap gap, Chunk alone, ListenerContext session) throws SQLException {
        if (spec.snapshot()) {
            LOG.warn("Durable listener \"" + spec.name() + "\" is sent all rows again, because " + gap.reason() + ".");
            session.requestSnapshot();
        } else {
            session.pauseAfter(
                    LogPosition.after(alone),
                    missed(gap) + " or resume; or give the listener a method for ChangesMissed, or snapshot = true.");
        }
    }

    @Override
    public void reached(LogPosition position, SinkContext session) throws SQLException {
        ParallelDelivery parallel = delivery.parallel();
        if (parallel != null) {
            parallel.reached(position);
        } else {
            session.advance(position);
        }
    }

    @Override
    public boolean awaitIdle(SinkContext session, long signalCount) throws SQLException {
        ParallelDelivery parallel = delivery.parallel();
        return parallel != null ? parallel.awaitIdle(signalCount) : Sink.super.awaitIdle(session, signalCount);
    }

    @Override
    public String describe(Throwable failure) {
        return RetryingDelivery.describe(failure);
    }

    @Override
    public void reset() {
        delivery.reset();
    }
}

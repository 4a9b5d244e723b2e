package dev.observer.internal.durable.listener;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.durable.listener.ListenerMethods.Told;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.ConsumerTable.Note;
import dev.observer.internal.state.StaleTables;
import dev.observer.internal.state.ToldGaps;
import java.sql.SQLException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Decides what the methods that share a durable name are given: the log, snapshots, gaps and dead letters. */
public class ListenerSink implements Sink {

    private static final Log LOG = LogFactory.getLog(ListenerSink.class);

    private final ConsumerSpec spec;
    private final ListenerMethods methods;
    private final Told told;
    private final RootTables roots;
    private final EmptyTables empty = new EmptyTables();
    private final RetryingDelivery delivery;
    private final SnapshotDelivery snapshots;
    private @Nullable ListenerContext lettersRetriedIn;

    public ListenerSink(ConsumerSpec spec, ListenerMethods methods, Settings settings) {
        this(spec, methods, null, settings);
    }

    public ListenerSink(
            ConsumerSpec spec, ListenerMethods methods, @Nullable Parallelism parallelism, Settings settings) {
        this.spec = spec;
        this.methods = methods;
        this.told = methods.told();
        this.roots = methods.roots();
        this.delivery = new RetryingDelivery(spec.name(), methods, parallelism, settings);
        this.snapshots = new SnapshotDelivery(delivery, methods.perTable(), roots, settings.delivery());
    }

    @Override
    public void prepare(SinkContext context) throws SQLException {
        ListenerContext session = context.forListener();
        if (!session.equals(lettersRetriedIn)) {
            new DeadLetterRetry(session, delivery, coalesces()).run(takesRows());
            // A listener that keeps track of its place in the log must not take a dead letter for that.
            delivery.reset();
            lettersRetriedIn = session;
        }
    }

    boolean coalesces() {
        return false;
    }

    private boolean takesRows() {
        return !spec.tables().get(0).wantsMessages();
    }

    /** Pauses nobody: that would stop a listener at each deploy that follows a roll-back. */
    @Override
    public void repair(SinkContext context) throws Exception {
        empty.forget();
        ListenerContext session = context.forListener();
        delivery.drain();
        if (spec.snapshot()) {
            snapshots.sendSegment(session);
            return;
        }
        if (!session.stale().asksForRows()) {
            // An earlier declaration has left a snapshot under way.
            session.repaired(session.bookmark(), StaleTables.NONE);
            return;
        }
        StaleTables stale = session.stale();
        ChangeLog log = session.storage().log();
        List<TableName> tables = stale.all()
                ? session.selection().gapTables(log.tablesSince(0), log.naming())
                : stale.named().stream()
                        .sorted(Comparator.comparing(TableName::toString))
                        .toList();
        String reason = stale.withholds(tables)
                ? "an instance has run the listener with other tables"
                : "a dead letter was delivered after changes that may be newer";
        tell(Chunk.ofGap(session.bookmark().position(), tables, reason), session);
        session.repaired(session.bookmark(), StaleTables.NONE);
    }

    private void tell(Chunk gap, ListenerContext session) throws SQLException {
        delivery.deliver(List.of(gap), session, false);
        if (told == Told.NOTHING && !roots.areOnlyIncluded(gap.lastEntry().tables(), naming(session))) {
            session.warning().add(missed((Entry.Gap) gap.lastEntry()) + ".");
        }
    }

    @Override
    public List<Chunk> concerning(List<Chunk> chunks) {
        return methods.withoutHarmlessGaps(chunks);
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
    public void accept(List<Chunk> chunks, SinkContext context) throws SQLException {
        ListenerContext session = context.forListener();
        Chunk last = chunks.get(chunks.size() - 1);
        // Not the transaction's end: the rest of a large one may be for other tables.
        session.awaitLiveListeners(new LogPosition(
                last.epoch(), last.transaction(), last.lastEntry().ordinal()));
        deliver(chunks, session);
    }

    void deliver(List<Chunk> chunks, ListenerContext session) throws SQLException {
        for (List<Chunk> rest = roots.asTold(chunks, naming(session));
                !rest.isEmpty() && !session.record().awaitsOperator(); ) {
            rest = deliverSome(rest, session);
        }
    }

    /** Delivers as far as the first entry that makes tables stale, deals with that, and returns the rest. */
    private List<Chunk> deliverSome(List<Chunk> chunks, ListenerContext session) throws SQLException {
        Naming naming = naming(session);
        List<Chunk> before = new ArrayList<>();
        for (Chunk chunk : chunks) {
            // An outbox listener may well go through a long job by publishing its next step.
            String loop = takesRows() ? session.loops().loopAt(chunk).orElse(null) : null;
            if (loop != null) {
                deliverAll(before, session);
                session.pauseAfter(session.record().position(), loop);
                return List.of();
            }
            List<Entry> entries = chunk.entries();
            for (int at = 0; at < entries.size(); at++) {
                if (!empty.follow(entries.get(at)) && interrupts(entries.get(at), naming)) {
                    List<Chunk> rest = new ArrayList<>(chunks.subList(before.size() + 1, chunks.size()));
                    if (at + 1 < entries.size()) {
                        rest.add(0, chunk.with(entries.subList(at + 1, entries.size()), chunk.last()));
                    }
                    if (at > 0) {
                        before.add(chunk.with(entries.subList(0, at), false));
                    }
                    deliverAll(before, session);
                    meet(chunk.with(List.of(entries.get(at)), chunk.last() && at + 1 == entries.size()), session);
                    return session.stale().without(rest);
                }
            }
            before.add(chunk);
        }
        delivery.deliver(before, session, true);
        return List.of();
    }

    private void deliverAll(List<Chunk> chunks, ListenerContext session) throws SQLException {
        delivery.deliver(chunks, session, true);
        delivery.drain();
    }

    private static Naming naming(ListenerContext session) {
        return session.storage().log().naming();
    }

    private boolean interrupts(Entry entry, Naming naming) {
        if (entry instanceof Entry.Change || roots.areOnlyIncluded(entry.tables(), naming)) {
            return false;
        }
        if (entry instanceof Entry.Gap) {
            return spec.snapshot() || told == Told.NOTHING;
        }
        return takesRows() && !StaleTables.after(entry).isEmpty() && (spec.snapshot() || told != Told.EVERYTHING);
    }

    private static String missed(Entry.Gap gap) {
        return "changes to " + gap.tables() + " may have been missed, because " + gap.reason()
                + ". Make up for them and resume it";
    }

    private static String describe(Entry.Ddl ddl) {
        return "a schema change at " + ddl.at().truncatedTo(ChronoUnit.SECONDS)
                + " may have changed their rows without events";
    }

    private void meet(Chunk alone, ListenerContext session) throws SQLException {
        Entry entry = alone.lastEntry();
        String reason = entry instanceof Entry.Gap gap ? gap.reason() : describe((Entry.Ddl) entry);
        Entry.Gap gap = new Entry.Gap(entry.ordinal(), entry.at(), entry.tables(), reason);
        if (spec.snapshot()) {
            String again = "Durable listener \"" + spec.name() + "\" is sent the rows of " + entry.tables()
                    + " again, because " + reason + ".";
            session.markStale(StaleTables.after(entry));
            if (entry instanceof Entry.Gap) {
                LOG.warn(again);
                session.advance(LogPosition.after(alone));
                return;
            }
            LOG.info(again);
        } else if (told == Told.NOTHING && entry instanceof Entry.Ddl ddl && ddl.onlyReshapes()) {
            session.warning()
                    .addNotice("a schema change has added, dropped or renamed columns of " + ddl.table()
                            + ". The action \"resume\" clears this notice.");
        } else if (!(entry instanceof Entry.Gap)) {
            tell(alone.with(List.of(gap), false), session);
        } else if (gap.isFromOtherWriter()) {
            session.warning().add(missed(gap) + "; or see observer.sqlite.other-writers.");
        } else {
            pauseUnlessTold(gap, LogPosition.after(alone), session);
            return;
        }
        delivery.deliver(List.of(alone), session, true);
    }

    private void pauseUnlessTold(Entry.Gap gap, LogPosition position, ListenerContext session) throws SQLException {
        ConsumerTable consumers = session.storage().consumers();
        ToldGaps former = consumers
                .note(spec.name(), Note.GAPS_TOLD)
                .map(ToldGaps::decode)
                .orElse(null);
        if (former != null && former.covers(position, gap.tables())) {
            session.advance(position);
            return;
        }
        ToldGaps now = ToldGaps.pausing(
                former, position, gap.tables(), session.storage().log().head());
        consumers.setNote(
                session.record(),
                Note.GAPS_TOLD,
                GapsAhead.narrow(now, methods, session).encode());
        session.pauseAfter(
                position,
                missed(gap) + ", by Actuator or DurableConsumers.resume. The gap was noticed at "
                        + gap.at().truncatedTo(ChronoUnit.SECONDS)
                        + ", and those tables may lack changes up to now. A method for ChangesMissed, or snapshot = true,"
                        + " would let the listener go on unattended.");
    }

    @Override
    public void drain() throws SQLException {
        delivery.drain();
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
        empty.forget();
        delivery.reset();
    }
}

package dev.observer.internal.durable.listener;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.observer.SnapshotSignal;
import dev.observer.internal.config.Settings;
import dev.observer.internal.durable.AlignedSnapshot;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.durable.SnapshotSteps;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogScan;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.SnapshotCursor;
import dev.observer.internal.state.StaleTables;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends a listener the rows of its stale tables, a segment at a time. Each turn reads the next rows, delivers the changes
 * that came before them to the rows that the listener has already, and then delivers the segment. So its copy is always
 * what the {@link SnapshotCursor} says, as of its cursor, and any instance can go on from there.
 */
final class SnapshotDelivery {

    private final RetryingDelivery delivery;
    private final boolean perTable;
    private final RootTables roots;
    private final int maxBatchSize;
    private final long segmentBytes;

    /** Without {@code perTable} the listener may clear everything at a signal, so it is sent all its tables. */
    SnapshotDelivery(RetryingDelivery delivery, boolean perTable, RootTables roots, Settings.Delivery settings) {
        this.delivery = delivery;
        this.perTable = perTable;
        this.roots = roots;
        this.maxBatchSize = settings.maxBatchSize();
        this.segmentBytes = settings.bufferSize() / 2;
    }

    /** It sends no rows if they were out of date before their turn came. */
    void sendSegment(ListenerContext session) throws Exception {
        SnapshotCursor sent = cursor(session);
        if (sent.beyond() == SnapshotCursor.Beyond.UNKEYED_ROWS) {
            startPresentTableAgain(session);
        }
        StaleTables stale = session.stale();
        List<TableName> existing = existing(session);
        Set<TableName> starting =
                starting(stale, existing, sent, session.storage().log().naming());
        SnapshotCursor next = sent.starting(signalled(existing, starting, session));
        try (SnapshotFile rows = read(next, existing, session)) {
            if (next.lastKey() != null && rows.parts().isEmpty() && existing.contains(next.present())) {
                startPresentTableAgain(session);
                return;
            }
            boolean hasNoBacklog = stale.asksForRows() && stale.withholds(existing) && stale.withholds(sent.tables());
            LogPosition position = hasNoBacklog ? rows.bookmark().position() : align(rows, session);
            if (position == null || !existing(session).equals(existing)) {
                return;
            }
            if (!hasNoBacklog
                    && (!catchUp(position, rows, next, session) || isSpoiltBy(rows, starting, session.stale()))) {
                return;
            }
            // The rows reflect changes too.
            session.awaitLiveListeners(session.storage().log().head());
            if (stale.asksForRows()) {
                start(rows, existing, starting, hasNoBacklog ? rows.bookmark() : session.bookmark(), session);
            }
            send(rows, Set.copyOf(existing), session);
        }
    }

    private static SnapshotCursor cursor(ListenerContext session) {
        return requireNonNullElse(session.stale().snapshot(), SnapshotCursor.EMPTY);
    }

    private static void startPresentTableAgain(ListenerContext session) {
        session.markStale(
                StaleTables.outdated(List.of(requireNonNull(cursor(session).present()))));
    }

    private List<TableName> existing(ListenerContext session) throws SQLException {
        return session.storage().snapshots().layouts(roots.copied(session.selection())).stream()
                .map(Layout::table)
                .toList();
    }

    /** The tables that need a signal of their start. */
    private Set<TableName> starting(StaleTables stale, List<TableName> existing, SnapshotCursor sent, Naming naming) {
        Set<TableName> starting = new HashSet<>(stale.named());
        boolean included = starting.stream().anyMatch(table -> roots.isOnlyIncluded(table, naming));
        if (stale.all() || included || (!perTable && stale.asksForRows())) {
            starting.addAll(existing);
            starting.addAll(sent.tables());
        }
        return starting;
    }

    /** With those that were dropped or renamed, whose rows the listener may still hold. */
    private List<TableName> signalled(List<TableName> existing, Set<TableName> tables, ListenerContext session) {
        Stream<TableName> gone = tables.stream()
                .filter(table -> roots.copied(session.selection())
                        .observes(table, session.storage().log().naming()))
                .sorted(Comparator.comparing(TableName::toString));
        return Stream.concat(existing.stream().filter(tables::contains), gone)
                .distinct()
                .toList();
    }

    /** A table that is under way has its segments to itself, so that the others are not locked for each. */
    private SnapshotFile read(SnapshotCursor next, List<TableName> existing, ListenerContext session)
            throws SQLException {
        List<TableName> tables = next.remaining().stream()
                .limit(next.lastKey() == null ? Long.MAX_VALUE : 1)
                .filter(Set.copyOf(existing)::contains)
                .toList();
        Selection some = tables.equals(existing)
                ? roots.copied(session.selection())
                : SnapshotFile.only(tables, session.selection());
        return new SnapshotFile(
                session.storage().snapshots(),
                tables,
                some,
                maxBatchSize,
                new SnapshotFile.Bound(segmentBytes, next.lastKey()),
                row -> {});
    }

    private @Nullable LogPosition align(SnapshotFile rows, ListenerContext session) throws SQLException {
        LogScan log = new LogScan(
                session.storage().log(), SnapshotFile.only(rows.tables(), session.selection()), maxBatchSize);
        return AlignedSnapshot.align(rows, log, session.bookmark().position());
    }

    private boolean catchUp(LogPosition position, SnapshotFile rows, SnapshotCursor next, ListenerContext session)
            throws Exception {
        SnapshotFile.Part going = next.lastKey() == null || rows.parts().isEmpty()
                ? null
                : rows.parts().get(0);
        SnapshotCursor sent = cursor(session);
        return session.readUpTo(
                position, sent.hasBegun() ? new SentKeysFilter(session, sent, going, !perTable) : chunks -> chunks);
    }

    /** Whether the changes have made tables stale that must start again before these rows are of any use. */
    private boolean isSpoiltBy(SnapshotFile rows, Set<TableName> starting, StaleTables stale) {
        Set<TableName> more = new HashSet<>(stale.named());
        more.removeAll(starting);
        return perTable ? !Collections.disjoint(more, rows.tables()) : !more.isEmpty();
    }

    private void start(
            SnapshotFile rows,
            List<TableName> existing,
            Set<TableName> starting,
            Bookmark from,
            ListenerContext session)
            throws SQLException {
        List<TableName> tables = signalled(existing, starting, session);
        // No change may reach a copy that has been cleared, even if this signal is never recorded.
        session.markStale(starting.containsAll(existing) ? StaleTables.ALL : StaleTables.unsent(tables));
        session.save(true);
        SnapshotCursor next = cursor(session).starting(tables);
        signal(
                rows,
                SnapshotSignal.Kind.STARTED,
                tables,
                record -> record.at(from, record.stale().minus(starting)).with(next),
                session);
    }

    private void send(SnapshotFile rows, Set<TableName> existing, ListenerContext session) throws SQLException {
        for (SnapshotFile.Part part : rows.parts()) {
            passAbsentTables(existing, session);
            new SegmentRows(rows, part, cursor(session)).send(delivery, session);
        }
        passAbsentTables(existing, session);
        if (cursor(session).present() == null) {
            List<TableName> tables =
                    signalled(List.of(), Set.copyOf(cursor(session).tables()), session);
            signal(rows, SnapshotSignal.Kind.FINISHED, tables, record -> record.with(null), session);
            session.save(true);
        }
    }

    private static void passAbsentTables(Set<TableName> existing, ListenerContext session) {
        while (cursor(session).present() != null
                && !existing.contains(cursor(session).present())) {
            session.moveSnapshot(cursor(session).atNextTable());
        }
    }

    private void signal(
            SnapshotFile rows,
            SnapshotSignal.Kind kind,
            List<TableName> tables,
            UnaryOperator<ConsumerRecord> effect,
            ListenerContext session)
            throws SQLException {
        session.sending(new Signal(rows.epoch(), effect));
        try {
            delivery.deliver(List.of(rows.signal(kind, tables)), session, true);
        } finally {
            session.sending(null);
        }
    }

    private record Signal(long epoch, UnaryOperator<ConsumerRecord> effect) implements SnapshotSteps {
        @Override
        public ConsumerRecord after(LogPosition position, ConsumerRecord record) {
            return effect.apply(record);
        }
    }
}

package dev.observer.internal.durable.listener;

import dev.observer.SnapshotSignal;
import dev.observer.internal.durable.AlignedSnapshot;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogScan;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.StaleTables;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Sends a listener the rows of its stale tables. The changes that came before those rows are delivered first, but for
 * those that {@link StaleTables} holds back.
 */
final class SnapshotDelivery {

    private final RetryingDelivery delivery;
    private final boolean perTable;
    private final int maxBatchSize;

    /** Without {@code perTable} the listener may clear everything at a signal, so it is sent all its tables. */
    SnapshotDelivery(RetryingDelivery delivery, boolean perTable, int maxBatchSize) {
        this.delivery = delivery;
        this.perTable = perTable;
        this.maxBatchSize = maxBatchSize;
    }

    /** It leaves the tables stale if their rows were out of date before they could be sent. */
    void send(ListenerContext session) throws Exception {
        StaleTables stale = session.stale();
        List<TableName> existing = existing(session);
        Set<TableName> concerned = new HashSet<>(stale.named());
        if (stale.all() || !perTable) {
            concerned.addAll(existing);
        }
        List<TableName> tables = existing.stream().filter(concerned::contains).toList();
        Selection some = tables.equals(existing) ? session.selection() : SnapshotFile.only(tables, session.selection());
        try (SnapshotFile rows = new SnapshotFile(session.storage().snapshots(), tables, some, maxBatchSize)) {
            if (!existing(session).equals(existing)) {
                return;
            }
            Bookmark after = rows.bookmark();
            if (!stale.withholds(existing)) {
                LogPosition position = AlignedSnapshot.align(
                        rows,
                        new LogScan(session.storage().log(), some, maxBatchSize),
                        session.bookmark().position());
                if (position == null || !session.readUpTo(position)) {
                    return;
                }
                after = session.bookmark();
                session.stale().named().stream()
                        .filter(table -> !existing.contains(table))
                        .forEach(concerned::add);
            }
            session.markStale(tables.equals(existing) ? StaleTables.ALL : StaleTables.unsent(tables));
            session.save(true);
            send(rows, signalled(tables, concerned, session), session);
            session.repaired(after, session.stale().minus(concerned));
        }
    }

    private static List<TableName> existing(ListenerContext session) throws SQLException {
        return session.storage().snapshots().layouts(session.selection()).stream()
                .map(Layout::table)
                .toList();
    }

    /** With those that were dropped or renamed, whose rows the listener may still hold. */
    private static List<TableName> signalled(
            List<TableName> tables, Set<TableName> concerned, ListenerContext session) {
        Stream<TableName> gone = concerned.stream()
                .filter(table -> session.selection()
                        .observes(table, session.storage().log().naming()))
                .sorted(Comparator.comparing(TableName::toString));
        return Stream.concat(tables.stream(), gone).distinct().toList();
    }

    private void send(SnapshotFile rows, List<TableName> tables, ListenerContext session)
            throws SQLException, IOException {
        // The rows reflect changes too.
        session.awaitLiveListeners(session.storage().log().head());
        delivery.deliver(List.of(rows.signal(SnapshotSignal.Kind.STARTED, tables)), session, false);
        for (Chunk chunk = rows.next(); chunk != null; chunk = rows.next()) {
            delivery.deliver(List.of(chunk), session, false);
        }
        delivery.deliver(List.of(rows.signal(SnapshotSignal.Kind.FINISHED, tables)), session, false);
    }
}

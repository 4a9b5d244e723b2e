package dev.observer.internal.durable;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.LogScan;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.SnapshotRequestTable;
import dev.observer.internal.state.Storage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of some of a consumer's tables. The cursor stays where it is for the sake of the others, so the changes that
 * the snapshot reflects are taken out of what is read next. The request is kept until the cursor has passed them all: a
 * session that ends before that leaves the next to take the snapshot again.
 */
public final class PartialSnapshot {

    private static final String ORIGIN = "resnapshot";
    private static final int CHUNK_ROWS = 1000;

    private final Storage storage;
    private final SnapshotRequestTable requested;
    private List<SnapshotRequestTable.Request> requests;
    private @Nullable Reflected taken;
    private @Nullable Reflected sent;

    /** The snapshot reflects the changes to its tables that are within its reach. */
    private record Reflected(Set<TableName> tables, LogScan.Reach reach) {}

    PartialSnapshot(Storage storage, String consumer) throws SQLException {
        this.storage = storage;
        this.requested = storage.snapshotRequests(consumer);
        this.requests = requested.all();
    }

    boolean isDue() {
        return !requests.isEmpty() && sent == null;
    }

    /** Those of the requested tables that the consumer still has. */
    List<TableName> tables(Selection own) throws SQLException {
        List<TablePattern> asked = TablePattern.parseAll(
                ORIGIN,
                requests.stream().map(SnapshotRequestTable.Request::tables).toList());
        return storage.snapshots().layouts(own).stream()
                .map(Layout::table)
                .filter(table ->
                        TablePattern.anyMatches(asked, table, storage.log().naming()))
                .toList();
    }

    public SnapshotFile take(Selection own, int maxRows) throws SQLException {
        List<TableName> tables = tables(own);
        Selection some = SnapshotFile.only(tables, own);
        SnapshotFile file = new SnapshotFile(storage.snapshots(), tables, some, maxRows);
        try {
            taken = new Reflected(
                    Set.copyOf(tables), new LogScan(storage.log(), some, CHUNK_ROWS).reachOf(file.bookmark()));
            return file;
        } catch (SQLException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** What {@link #take} returned has been handled. */
    public void markSent() {
        sent = taken;
    }

    /** Whether a rename has moved rows between the tables that were sent and the others, so that only all rows will do. */
    boolean isSpoiltBy(List<Chunk> chunks) {
        Reflected reflected = sent;
        return reflected != null
                && chunks.stream()
                        .filter(reflected.reach()::holds)
                        .flatMap(chunk -> chunk.entries().stream())
                        .anyMatch(entry -> entry instanceof Entry.Ddl
                                && !reflected.tables().containsAll(entry.tables())
                                && !Collections.disjoint(reflected.tables(), entry.tables()));
    }

    List<Chunk> withoutReflected(List<Chunk> chunks) {
        Reflected reflected = sent;
        if (reflected == null) {
            return chunks;
        }
        List<Chunk> kept = new ArrayList<>();
        for (Chunk chunk : chunks) {
            List<Entry> entries = !reflected.reach().holds(chunk)
                    ? chunk.entries()
                    : chunk.entries().stream()
                            .filter(entry -> !reflected.tables().containsAll(entry.tables()))
                            .toList();
            int last = kept.size() - 1;
            if (!entries.isEmpty()) {
                kept.add(chunk.with(entries, chunk.last()));
            } else if (last >= 0 && kept.get(last).transaction() == chunk.transaction()) {
                kept.set(last, kept.get(last).with(kept.get(last).entries(), chunk.last()));
            }
        }
        return kept;
    }

    boolean isPassedAt(LogPosition cursor) {
        return sent != null && cursor.covers(sent.reach().end());
    }

    /** The requests have been met, by this snapshot or by one of all tables. */
    public void finish() throws SQLException {
        List<SnapshotRequestTable.Request> done = requests;
        if (!done.isEmpty()) {
            requested.forgetLater(done);
        }
        requests = List.of();
        sent = null;
    }
}

package dev.observer.internal.durable;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.store.ConsumerNotes;
import dev.observer.internal.store.Storage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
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
    private final ConsumerNotes notes;
    private List<ConsumerNotes.Resnapshot> requests;
    private @Nullable Reflected taken;
    private @Nullable Reflected sent;

    /** The snapshot reflects the changes to its tables up to {@code end}, but for those of the {@code later} transactions. */
    private record Reflected(Set<TableName> tables, LogPosition end, Set<Long> later) {

        boolean reaches(Chunk chunk) {
            return chunk.epoch() == end.epoch()
                    && chunk.transaction() <= end.transaction()
                    && !later.contains(chunk.transaction());
        }
    }

    PartialSnapshot(Storage storage, String consumer) throws SQLException {
        this.storage = storage;
        this.notes = storage.state().consumers().notes(consumer);
        this.requests = storage.state().read(notes::resnapshots);
    }

    /** The tables as a request stores them. */
    static String text(List<TableName> tables) {
        return tables.stream()
                .map(table -> SqlText.quote(table.schema(), table.table()))
                .collect(Collectors.joining(", "));
    }

    boolean isDue() {
        return !requests.isEmpty() && sent == null;
    }

    /** Those of the requested tables that the consumer still has. */
    List<TableName> tables(Selection own) throws SQLException {
        List<TablePattern> asked = TablePattern.parseAll(
                ORIGIN, requests.stream().map(ConsumerNotes.Resnapshot::tables).toList());
        return storage.snapshots().layouts(own).stream()
                .map(Layout::table)
                .filter(table ->
                        TablePattern.anyMatches(asked, table, storage.log().naming()))
                .toList();
    }

    SnapshotFile take(Selection own, int maxRows) throws SQLException {
        List<TableName> tables = tables(own);
        Selection some = new Selection(
                List.of(new TableFilter(TablePattern.parseAll(ORIGIN, List.of(text(tables))), List.of())),
                own.excluded(),
                own.keysOnly(),
                own.hidden());
        SnapshotFile file = new SnapshotFile(storage.snapshots(), tables, some, maxRows);
        try {
            LogPosition end = storage.log().head();
            taken = new Reflected(Set.copyOf(tables), end, transactionsAfter(file.bookmark(), end, some));
            return file;
        } catch (SQLException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    private Set<Long> transactionsAfter(Bookmark snapshot, LogPosition end, Selection some) throws SQLException {
        Set<Long> found = new HashSet<>();
        LogFeed feed = new LogFeed(storage.log(), snapshot, () -> some, CHUNK_ROWS);
        LogFeed.Page page;
        do {
            page = feed.next();
            page.chunks().forEach(chunk -> found.add(chunk.transaction()));
        } while (!page.atEnd() && (page.reached() == null || !page.reached().covers(end)));
        return found;
    }

    /** What {@link #take} returned has been handled. */
    void markSent() {
        sent = taken;
    }

    /** Whether a rename has moved rows between the tables that were sent and the others, so that only all rows will do. */
    boolean isSpoiltBy(List<Chunk> chunks) {
        Reflected reflected = sent;
        return reflected != null
                && chunks.stream()
                        .filter(reflected::reaches)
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
            List<Entry> entries = !reflected.reaches(chunk)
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
        return sent != null && cursor.covers(sent.end());
    }

    /** The requests have been met, by this snapshot or by one of all tables. */
    void finish() throws SQLException {
        List<ConsumerNotes.Resnapshot> done = requests;
        if (!done.isEmpty()) {
            storage.state().writeLater("met " + done, connection -> notes.forgetResnapshots(connection, done));
        }
        requests = List.of();
        sent = null;
    }
}

package dev.observer.internal.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogScan;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a snapshot of some tables exact at one position in the log, so that one cursor can serve them and the others.
 *
 * <p>A read view may hold a transaction and lack one that comes earlier in the log. So the position is the last transaction
 * that it holds, and the few earlier ones that it lacks are laid over its rows.
 */
public final class AlignedSnapshot {

    private final Map<RowKey, Integer> removed = new HashMap<>();
    private final Map<RowKey, Deque<Entry.Change>> added = new LinkedHashMap<>();
    private LogPosition position;
    private boolean exact = true;

    private AlignedSnapshot(LogPosition position) {
        this.position = position;
    }

    /**
     * Returns the position, which is not before the cursor; or null if the rows must be read again.
     *
     * @param log the log of the snapshot's tables
     */
    public static @Nullable LogPosition align(SnapshotFile rows, LogScan log, LogPosition cursor)
            throws SQLException, IOException {
        Bookmark view = rows.bookmark();
        AlignedSnapshot aligned = new AlignedSnapshot(view.position());
        aligned.reach(cursor.epoch(), cursor.transaction());
        if (!view.seen().isEmpty()) {
            log.readUpTo(
                    new Bookmark(view.position(), ""),
                    view,
                    held -> held.forEach(chunk -> aligned.reach(chunk.epoch(), chunk.transaction())));
        }
        log.read(view, aligned.position, lacked -> lacked.forEach(aligned::layOver));
        if (!aligned.removed.isEmpty() || !aligned.added.isEmpty()) {
            rows.rewrite(
                    aligned::keeps,
                    aligned.added.values().stream().flatMap(Deque::stream).toList());
        }
        return aligned.exact && aligned.removed.isEmpty() ? aligned.position : null;
    }

    private void reach(long epoch, long transaction) {
        if (epoch == position.epoch() && transaction > position.transaction()) {
            position = LogPosition.after(epoch, transaction);
        }
    }

    private void layOver(Chunk chunk) {
        exact &= chunk.lastEntry().ordinal() != LogPosition.END;
        if (chunk.transaction() > position.transaction()) {
            return;
        }
        for (Entry entry : chunk.entries()) {
            if (entry instanceof Entry.Change change && !RowKey.of(change).isEmpty()) {
                layOver(change);
            } else {
                exact = false;
            }
        }
    }

    private void layOver(Entry.Change change) {
        if (change.operation() != Operation.INSERT) {
            RowKey old = RowKey.of(change).get(0);
            Deque<Entry.Change> versions = added.get(old);
            if (versions == null || versions.poll() == null) {
                removed.merge(old, 1, Integer::sum);
            }
        }
        if (change.after() != null) {
            added.computeIfAbsent(new RowKey(change.layout(), change.after()), key -> new ArrayDeque<>())
                    .add(change);
        }
    }

    private boolean keeps(Entry.Change row) {
        RowKey key = new RowKey(row.layout(), requireNonNull(row.after()));
        boolean kept = !removed.containsKey(key);
        removed.computeIfPresent(key, (same, count) -> count == 1 ? null : count - 1);
        return kept;
    }
}

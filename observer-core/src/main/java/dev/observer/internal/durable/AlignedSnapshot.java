package dev.observer.internal.durable;

import dev.observer.Operation;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogScan;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.state.RowOverlay;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes a segment exact at one position in the log, so that one cursor can serve its rows and all others.
 *
 * <p>A read view may hold a transaction and lack one that comes earlier in the log. So the position is the last transaction
 * that it holds, and the few earlier ones that it lacks are laid over its rows.
 */
public final class AlignedSnapshot {

    /** Rather than hold more changes in memory, it has the rows read again. */
    private static final long MOST_BYTES = 16L << 20;

    private final Set<Layout> layouts;
    private final Map<Layout, RowOverlay> overlays = new HashMap<>();
    private final HeapSize size = new HeapSize();
    private LogPosition position;
    private boolean exact = true;

    private AlignedSnapshot(SnapshotFile rows) {
        this.layouts = rows.parts().stream().map(SnapshotFile.Part::layout).collect(Collectors.toSet());
        this.position = rows.bookmark().position();
    }

    /**
     * Returns the position, which is not before the cursor; or null if the rows must be read again.
     *
     * @param log the log of the segment's tables
     */
    public static @Nullable LogPosition align(SnapshotFile rows, LogScan log, LogPosition cursor) throws SQLException {
        Bookmark view = rows.bookmark();
        AlignedSnapshot aligned = new AlignedSnapshot(rows);
        aligned.reach(cursor.epoch(), cursor.transaction());
        if (!view.seen().isEmpty()) {
            log.readUpTo(
                    new Bookmark(view.position(), ""),
                    view,
                    held -> held.forEach(chunk -> aligned.reach(chunk.epoch(), chunk.transaction())));
        }
        log.read(view, aligned.position, lacked -> lacked.forEach(aligned::layOver));
        if (aligned.exact && !aligned.overlays.isEmpty()) {
            rows.rewrite(aligned.overlays);
        }
        return aligned.exact ? aligned.position : null;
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
            size.add(entry);
            if (size.bytes() <= MOST_BYTES
                    && entry instanceof Entry.Change change
                    && change.operation() != Operation.TRUNCATE
                    && layouts.contains(change.layout())) {
                overlays.computeIfAbsent(change.layout(), RowOverlay::new).replace(change.before(), change.after());
            } else {
                exact = false;
            }
        }
    }
}

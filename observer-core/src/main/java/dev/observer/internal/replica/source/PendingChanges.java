package dev.observer.internal.replica.source;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads the log from a replica's cursor on, so that tables which are not resynced reach the same moment as those that are. */
public final class PendingChanges {
    private final ChangeLog log;
    private final Bookmark cursor;
    private final Selection selection;
    private final int maxRows;

    public PendingChanges(Source source, Bookmark cursor, Selection selection, int maxRows) {
        this.log = source.storage().log();
        this.cursor = cursor;
        this.selection = selection;
        this.maxRows = maxRows;
    }

    /** Takes the chunks of one page. */
    public interface Reader {
        void read(List<Chunk> chunks) throws SQLException;
    }

    /** All that is committed by now. */
    public void read(Reader reader) throws SQLException {
        read(cursor, log.head(), reader);
    }

    /** Exactly the transactions that a snapshot holds. They need not be the first ones in the log. */
    public void readUpTo(Bookmark snapshot, Reader reader) throws SQLException {
        LogPosition end = snapshot.seen().isEmpty() ? snapshot.place() : log.head();
        Set<Long> later = new HashSet<>();
        read(
                snapshot,
                end,
                chunks -> chunks.stream()
                        // A stretch that is lost may have been on either side of it.
                        .filter(chunk -> chunk.lastEntry().ordinal() != LogPosition.END)
                        .forEach(chunk -> later.add(chunk.transaction())));
        read(
                cursor,
                end,
                chunks -> reader.read(chunks.stream()
                        .filter(chunk -> !later.contains(chunk.transaction())
                                || chunk.lastEntry().ordinal() == LogPosition.END)
                        .toList()));
    }

    private void read(Bookmark from, LogPosition end, Reader reader) throws SQLException {
        LogFeed feed = new LogFeed(log, from, () -> selection, maxRows);
        boolean done = from.place().covers(end);
        while (!done) {
            LogFeed.Page page = feed.next();
            reader.read(page.chunks().stream()
                    .filter(chunk -> chunk.transaction() <= end.transaction()
                            || chunk.lastEntry().ordinal() == LogPosition.END)
                    .toList());
            done = page.atEnd() || (page.reached() != null && page.reached().covers(end));
        }
    }
}

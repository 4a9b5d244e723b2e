package dev.observer.internal.log;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads a stretch of a log once, apart from any cursor. It is how a snapshot of some tables is lined up with the log. */
public record LogScan(ChangeLog log, Selection selection, int maxRows) {

    /** Takes the chunks of one page. */
    public interface Reader {
        void read(List<Chunk> chunks) throws SQLException;
    }

    /** What a snapshot holds: the transactions up to {@code end}, but for the {@code later} ones, which it could not yet see. */
    private record Reach(LogPosition end, Set<Long> later) {
        boolean holds(Chunk chunk) {
            return chunk.epoch() == end.epoch()
                    && chunk.transaction() <= end.transaction()
                    && !later.contains(chunk.transaction());
        }
    }

    /** It tells only of the transactions that changed the selection's tables. */
    private Reach reachOf(Bookmark snapshot) throws SQLException {
        LogPosition end = snapshot.seen().isEmpty() ? snapshot.position() : log.head();
        Set<Long> later = new HashSet<>();
        read(snapshot, end, chunks -> chunks.forEach(chunk -> later.add(chunk.transaction())));
        return new Reach(end, later);
    }

    /** All that is committed by now. */
    public void read(Bookmark from, Reader reader) throws SQLException {
        read(from, log.head(), reader);
    }

    /** Exactly the transactions that a snapshot holds, and any stretch that is lost, since that may have had some. */
    public void readUpTo(Bookmark from, Bookmark snapshot, Reader reader) throws SQLException {
        Reach reach = reachOf(snapshot);
        read(
                from,
                reach.end(),
                chunks -> reader.read(chunks.stream()
                        .filter(chunk -> reach.holds(chunk) || chunk.lastEntry().ordinal() == LogPosition.END)
                        .toList()));
    }

    /** The last page may go beyond the end. */
    public void read(Bookmark from, LogPosition end, Reader reader) throws SQLException {
        LogFeed feed = new LogFeed(log, from, () -> selection, maxRows);
        boolean done = from.position().covers(end);
        while (!done) {
            LogFeed.Page page = feed.next();
            reader.read(page.chunks());
            done = page.atEnd() || (page.reached() != null && page.reached().covers(end));
        }
    }
}

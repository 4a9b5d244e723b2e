package dev.observer.internal.log;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A stored log as a history. */
public record LogHistory(ChangeLog log, int maxRows) implements History {
    @Override
    public LogPosition end() throws SQLException {
        return log.exists() ? log.head() : LogPosition.after(0, 0);
    }

    @Override
    public @Nullable LogPosition read(LogPosition after, Selection selection, int wanted, Predicate<Chunk> reader)
            throws SQLException {
        // A feed would take a place beyond the end for a sign that the database was rewound.
        if (!end().covers(after)) {
            return null;
        }
        LogFeed feed = new LogFeed(
                log,
                new Bookmark(after, ""),
                () -> selection,
                (int) Math.min(maxRows, wanted + 1L),
                new GrowingPages(wanted));
        while (true) {
            LogFeed.Page page = feed.next();
            for (Chunk chunk : page.chunks()) {
                if (chunk.lastEntry() instanceof Entry.Gap gap && gap.ordinal() == LogPosition.END) {
                    return null;
                }
                if (!reader.test(chunk)) {
                    return LogPosition.after(chunk);
                }
            }
            if (page.atEnd()) {
                return Objects.requireNonNullElse(page.reached(), after);
            }
        }
    }

    @Override
    public @Nullable LogPosition storedBefore(Instant time, Duration retention) throws SQLException {
        LogPosition end = end();
        ChangeLog.Bounds bounds = log.bounds(0);
        if (bounds == null) {
            return end;
        }
        long earlier = bounds.prunedTo();
        for (long later = bounds.head() + 1; later - earlier > 1; ) {
            long middle = earlier + (later - earlier) / 2;
            Instant stored = log.storedAt(middle);
            if (stored != null && stored.isBefore(time)) {
                earlier = middle;
            } else {
                later = middle;
            }
        }
        // A log that was never pruned also covers the quiet time before its first entry.
        boolean covered = earlier > bounds.prunedTo()
                || !time.isBefore(earlier == 0 ? Instant.now().minus(retention) : Instant.now());
        return covered ? LogPosition.after(bounds.epoch(), earlier) : null;
    }

    /** The first page is just large enough. If another is needed, the log has much that is not wanted. */
    private static final class GrowingPages implements PageSharing {
        /** One entry before the place, one that shows that there are more, and one that ends the chunk. */
        private static final int SPARE = 3;

        private long entries;

        GrowingPages(int wanted) {
            entries = (long) wanted + SPARE;
        }

        @Override
        public ChangeLog.Limit limit() {
            ChangeLog.Limit full = ChangeLog.Limit.FULL;
            int now = (int) Math.min(full.entries(), entries);
            entries = 4L * now;
            return new ChangeLog.Limit(now, full.bytes());
        }
    }
}

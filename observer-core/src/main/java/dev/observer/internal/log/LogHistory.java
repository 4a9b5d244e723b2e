package dev.observer.internal.log;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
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
    public @Nullable LogPosition read(LogPosition after, Selection selection, Predicate<Chunk> reader)
            throws SQLException {
        // A feed would take a place beyond the end for a sign that the database was rewound.
        if (!end().covers(after)) {
            return null;
        }
        LogFeed feed = new LogFeed(log, new Bookmark(after, ""), () -> selection, maxRows);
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
}

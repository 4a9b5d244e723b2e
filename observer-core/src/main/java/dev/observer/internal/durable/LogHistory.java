package dev.observer.internal.durable;

import dev.observer.internal.config.Selection;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.delivery.Entry;
import dev.observer.internal.delivery.History;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.LogFeed;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A stored log as a history. */
public record LogHistory(ChangeLog log, int maxRows) implements History {
    @Override
    public Place end() throws SQLException {
        return log.exists() ? log.head() : Place.after(0, 0);
    }

    @Override
    public @Nullable Place read(Place after, Selection selection, Predicate<Chunk> reader) throws SQLException {
        // A feed would take a place beyond the end for a sign that the database was rewound.
        if (!end().covers(after)) {
            return null;
        }
        LogFeed feed = new LogFeed(log, new Bookmark(after, ""), () -> selection, maxRows);
        while (true) {
            LogFeed.Page page = feed.next();
            for (Chunk chunk : page.chunks()) {
                if (chunk.lastEntry() instanceof Entry.Gap gap && gap.ordinal() == Place.END) {
                    return null;
                }
                if (!reader.test(chunk)) {
                    return Place.after(chunk);
                }
            }
            if (page.atEnd()) {
                return Objects.requireNonNullElse(page.reached(), after);
            }
        }
    }
}

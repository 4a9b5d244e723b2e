package dev.observer.internal.durable.admin;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.DeclaredFilter;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds changes in the log by their time. A transaction may commit long after it wrote, so the log is in no order of time. */
final class LogTimes {

    private static final int CHUNK_ROWS = 100;

    /** The most that one question about a consumer reads. The next goes on from there. */
    private static final int PAGES_AT_ONCE = 10;

    private final Supplier<Selection> all;
    private final Map<String, Search> searches = new ConcurrentHashMap<>();

    /** What lies after a consumer's cursor: none of its changes up to {@code reached}, and then one of the time {@code found}. */
    private record Search(
            Bookmark cursor,
            List<DeclaredFilter> tables,
            LogPosition reached,
            @Nullable Instant found) {}

    LogTimes(Supplier<Selection> all) {
        this.all = all;
    }

    /** When the oldest change was written that the consumer has yet to handle. What is not relayed yet may be its own. */
    @Nullable
    Instant oldestUnhandled(ChangeLog log, ConsumerRecord record, LogPosition head) throws SQLException {
        Instant unrelayed = log.unrelayedSince();
        Instant stored = oldestUnhandled(log, record, head, PAGES_AT_ONCE);
        return stored != null ? stored : unrelayed;
    }

    private @Nullable Instant oldestUnhandled(ChangeLog log, ConsumerRecord record, LogPosition head, int pages)
            throws SQLException {
        List<DeclaredFilter> tables = record.declaration().filters();
        Search search = searches.get(record.name());
        if (search == null
                || !search.cursor().equals(record.bookmark())
                || !search.tables().equals(tables)) {
            search = new Search(record.bookmark(), tables, record.position(), null);
        }
        if (search.found() != null || search.reached().covers(head)) {
            return search.found();
        }
        LogPosition reached = search.reached();
        Bookmark start = reached.epoch() == head.epoch()
                ? new Bookmark(reached, record.bookmark().seen())
                : new Bookmark(LogFeed.BEFORE_ANY, "");
        LogFeed feed = feed(log, start, record.declaration().within(all.get()));
        Instant found = null;
        for (int read = 0; read < pages && found == null && !reached.covers(head); read++) {
            LogFeed.Page page = feed.next();
            found = page.chunks().stream().flatMap(LogTimes::times).findFirst().orElse(null);
            reached = Objects.requireNonNullElse(page.reached(), reached);
            if (page.atEnd()) {
                break;
            }
        }
        searches.put(record.name(), new Search(record.bookmark(), tables, reached, found));
        return found;
    }

    /**
     * The cursor from which the consumer is sent all its changes of this time and later.
     *
     * @throws IllegalArgumentException if the log starts later, or the consumer would pass over older changes
     */
    LogPosition positionBefore(ChangeLog log, ConsumerRecord record, Instant from, Duration retention)
            throws SQLException {
        ChangeLog.Bounds bounds = requireNonNull(log.bounds(0));
        Selection own = record.declaration().within(all.get());
        Bookmark start = new Bookmark(LogPosition.after(bounds.epoch(), bounds.prunedTo()), "");
        Chunk oldest = first(
                feed(log, start, own.with(new TableFilter(List.of(TablePattern.parse("rewind", "*.*")), List.of()))),
                Instant.MIN);
        Instant kept = oldest == null ? Instant.now() : oldest.entries().get(0).at();
        // A log that was never pruned also covers the quiet time before its first entry.
        if (from.isBefore(kept)
                && (bounds.prunedTo() > 0 || from.isBefore(Instant.now().minus(retention)))) {
            throw new IllegalArgumentException(
                    "The log does not reach back to " + from + ". The oldest time that it keeps is " + kept
                            + ". Rewind to that, or use resnapshot; observer.log.retention says how much is kept.");
        }
        Chunk first = first(feed(log, start, own), from);
        LogPosition position = first == null ? bounds.end() : LogPosition.after(first.epoch(), first.transaction() - 1);
        Instant unhandled = record.position().covers(position)
                ? null
                : oldestUnhandled(log, record, bounds.end(), Integer.MAX_VALUE);
        if (unhandled != null && unhandled.isBefore(from)) {
            throw new IllegalArgumentException("\"" + record.name() + "\" has not come as far as " + from
                    + ", and would lose its changes since " + unhandled + ". Use skip for one that it fails on.");
        }
        return record.position().epoch() == position.epoch() && position.covers(record.position())
                ? record.position()
                : position;
    }

    private static @Nullable Chunk first(LogFeed feed, Instant from) throws SQLException {
        // Some logs keep only milliseconds.
        Instant earliest = from.truncatedTo(ChronoUnit.MILLIS);
        while (true) {
            LogFeed.Page page = feed.next();
            Optional<Chunk> found = page.chunks().stream()
                    .filter(chunk -> times(chunk).anyMatch(at -> !at.isBefore(earliest)))
                    .findFirst();
            if (found.isPresent() || page.atEnd()) {
                return found.orElse(null);
            }
        }
    }

    /** A gap that the feed has made up has the time of reading, and is left out. */
    private static Stream<Instant> times(Chunk chunk) {
        return chunk.entries().stream()
                .filter(entry -> entry.ordinal() != LogPosition.END)
                .map(Entry::at);
    }

    private static LogFeed feed(ChangeLog log, Bookmark after, Selection selection) {
        return new LogFeed(log, after, () -> selection, CHUNK_ROWS);
    }
}

package dev.observer.internal.log;

import dev.observer.SchemaChange;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One reader's way through a {@link ChangeLog}. It puts parts together into chunks, and gives a gap wherever the log is
 * not whole: after a new epoch, a rewind, pruning, or a missing or damaged part.
 */
public final class LogFeed {

    /** The place before a log that does not exist yet, whatever its epoch will be. */
    public static final LogPosition BEFORE_ANY = LogPosition.after(0, 0);

    private static final String DELETED = "entries were deleted from the log";

    private final ChangeLog log;
    private final ChangeLog.Reader reader;
    private final Supplier<Selection> selection;
    private final int maxRows;
    private final PageSharing sharing;
    private final List<Chunk> chunks = new ArrayList<>();

    /** The tables that this reader knows to exist. A gap names them, even if they went within it. */
    private final Set<TableName> known = new HashSet<>();

    private LogPosition start = BEFORE_ANY;
    private LongPredicate seen = stamp -> false;
    private long epoch;
    private long passed;
    private long offset;
    private @Nullable ChunkAssembler open;
    private Entry.@Nullable Gap lastGap;

    /**
     * What a feed has read.
     *
     * @param reached the place up to which these chunks are all that there is, or null within a transaction
     * @param head where the log ended when it was asked
     * @param atEnd whether it has passed all that was committed when it was asked
     * @param readAt a moment of {@link System#nanoTime()} by which every pause that came before these commits was stored
     */
    public record Page(
            List<Chunk> chunks, @Nullable LogPosition reached, LogPosition head, boolean atEnd, long readAt) {

        /** Without what lies beyond the end of a transaction. A lost stretch that takes in that place stays. */
        public Page upTo(LogPosition end) {
            for (int i = 0; i < chunks.size(); i++) {
                Chunk chunk = chunks.get(i);
                if (chunk.epoch() == end.epoch() && chunk.transaction() > end.transaction()) {
                    return chunk.lastEntry().ordinal() == LogPosition.END
                            ? new Page(chunks.subList(0, i + 1), LogPosition.after(chunk), head, false, readAt)
                            : new Page(chunks.subList(0, i), end, head, false, readAt);
                }
            }
            return reached != null && reached.covers(end) ? new Page(chunks, end, head, false, readAt) : this;
        }
    }

    public LogFeed(ChangeLog log, Bookmark after, Supplier<Selection> selection, int maxRows) {
        this(log, after, selection, maxRows, PageSharing.NONE);
    }

    public LogFeed(ChangeLog log, Bookmark after, Supplier<Selection> selection, int maxRows, PageSharing sharing) {
        this.sharing = sharing;
        this.log = log;
        this.reader = log.newReader();
        this.selection = selection;
        this.maxRows = maxRows;
        moveTo(after);
    }

    /** Reads on from elsewhere. After an exception it must, since a page may have been taken in only in part. */
    void moveTo(Bookmark after) {
        start = after.position();
        seen = log.seenBy(after.seen());
        chunks.clear();
        pass(start.epoch(), start.passed());
        if (start.ordinal() != LogPosition.END) {
            offset = reader.offsetBefore(start.ordinal());
        }
    }

    /** Takes note of the tables that exist, for a reader whose listeners may hold rows of any. */
    void noteTables() throws SQLException {
        known.addAll(log.tablesSince(LogPosition.END));
    }

    /** The next chunks. A lost stretch of the log comes as a gap, whose ordinal is {@link LogPosition#END}. */
    public Page next() throws SQLException {
        PageSharing.Parts shared = sharing.partsAfter(epoch, passed + 1, offset);
        // Within a transaction the log cannot be at its end, unless it was rewound.
        if (shared != null && !(shared.parts().isEmpty() && isWithinTransaction())) {
            for (ChangeLog.Part part : shared.parts()) {
                take(part);
            }
            return page(shared.head(), shared.readAt());
        }
        ChangeLog.Bounds bounds = readPage();
        if (bounds != null && endsWithLoss() && passed < bounds.head()) {
            // After a restore, each table logs a gap of its own. Those that are at hand become one with this.
            bounds = readPage();
        }
        return page(bounds);
    }

    /** As {@link #next()}, but it first asks whether there is anything to read. */
    Page poll() throws SQLException {
        HighWaterMark.Seen mark = log.highWaterMark().seen();
        long askedAt = System.nanoTime();
        ChangeLog.Bounds bounds = unlessRewound(mark, log.bounds(mark.mark().transaction()));
        if (bounds == null || !bounds.end().equals(LogPosition.after(epoch, passed))) {
            return next();
        }
        sharing.found(epoch, request(mark), new ChangeLog.Page(bounds, List.of()), askedAt);
        return page(bounds);
    }

    /** What this instance's relay has just stored, if that is exactly what comes next. Otherwise null. */
    @Nullable
    Page justStored() throws SQLException {
        HighWaterMark.Seen seenLast = log.highWaterMark().seen();
        HighWaterMark.Mark mark = seenLast.mark();
        if (isWithinTransaction() || mark.epoch() != epoch || mark.transaction() != passed) {
            return null;
        }
        ChangeLog.Request request = request(seenLast);
        ChangeLog.Relayed relayed = reader.justStored(mark, request);
        if (relayed == null) {
            return null;
        }
        ChangeLog.Page page = relayed.page();
        log.highWaterMark().raise(page.bounds().newest());
        sharing.found(epoch, request, page, relayed.begunAt());
        take(page);
        return page(page.bounds());
    }

    private ChangeLog.Request request(HighWaterMark.Seen mark) {
        return new ChangeLog.Request(
                passed + 1, offset, selection.get(), mark.mark().transaction(), sharing.limit());
    }

    private boolean isWithinTransaction() {
        return open != null || passed < start.transaction();
    }

    private Page page(ChangeLog.@Nullable Bounds bounds) {
        return page(bounds == null ? LogPosition.after(epoch, passed) : bounds.end(), System.nanoTime());
    }

    private Page page(LogPosition head, long readAt) {
        LogPosition position = LogPosition.after(epoch, passed);
        Page page = new Page(
                List.copyOf(chunks), isWithinTransaction() ? null : position, head, position.covers(head), readAt);
        chunks.clear();
        return page;
    }

    /** Null if there is no log to read at present. */
    private ChangeLog.@Nullable Bounds readPage() throws SQLException {
        // The second attempt finds the new epoch of a rewound log.
        for (int attempt = 0; attempt < 2; attempt++) {
            HighWaterMark.Seen mark = log.highWaterMark().seen();
            long askedAt = System.nanoTime();
            ChangeLog.Request request = request(mark);
            ChangeLog.Page page = reader.read(request);
            if (page == null) {
                sharing.forget();
                return null;
            }
            if (unlessRewound(mark, page.bounds()) != null) {
                sharing.found(epoch == BEFORE_ANY.epoch() ? page.bounds().epoch() : epoch, request, page, askedAt);
                take(page);
                return page.bounds();
            }
        }
        return null;
    }

    private ChangeLog.@Nullable Bounds unlessRewound(HighWaterMark.Seen mark, ChangeLog.@Nullable Bounds bounds)
            throws SQLException {
        if (bounds == null) {
            return null;
        }
        boolean beyondEnd = bounds.epoch() == epoch
                && Math.max(passed, start.transaction()) > bounds.newest().transaction();
        if (beyondEnd || mark.isLostIn(bounds)) {
            // Positions are being given out for a second time, and the ids of events must not be.
            sharing.forget();
            log.renewEpoch(bounds.epoch());
            return null;
        }
        log.highWaterMark().raise(bounds.newest());
        return bounds;
    }

    private void take(ChangeLog.Page page) throws SQLException {
        ChangeLog.Bounds bounds = page.bounds();
        if (epoch == BEFORE_ANY.epoch()) {
            epoch = bounds.epoch();
        }
        if (epoch != bounds.epoch()) {
            skipTo(
                    bounds.epoch(),
                    bounds.prunedTo(),
                    "the database was restored or rewound, or Observer's log was made anew");
        } else if (bounds.prunedTo() > passed) {
            skipTo(epoch, bounds.prunedTo(), "its reader fell behind by more than observer.log allows");
        } else if (page.parts().isEmpty() && passed < bounds.head()) {
            skipTo(epoch, bounds.head(), DELETED);
        } else {
            for (ChangeLog.Part part : page.parts()) {
                take(part);
            }
        }
    }

    private void take(ChangeLog.Part part) throws SQLException {
        if (part.transaction() <= passed) {
            return;
        }
        if (part.transaction() > passed + 1) {
            skipTo(epoch, part.transaction() - 1, DELETED);
        }
        if (part.state() == ChangeLog.Part.State.DAMAGED) {
            skipTo(
                    epoch,
                    part.transaction(),
                    "a part of a transaction is missing from the log, or could not be understood");
            return;
        }
        ChunkAssembler assembler =
                open != null ? open : new ChunkAssembler(epoch, part.transaction(), maxRows, this::emit);
        open = assembler;
        offset = part.offset();
        for (Entry entry : seen.test(part.stamp()) ? List.<Entry>of() : part.entries()) {
            // A bulk write to a table in trouble logs the same gap for each of its rows.
            if (!(entry instanceof Entry.Gap gap
                    && lastGap != null
                    && lastGap.tables().equals(gap.tables())
                    && lastGap.operations().equals(gap.operations()))) {
                assembler.add(entry);
            }
            lastGap = entry instanceof Entry.Gap gap ? gap : null;
            if (entry instanceof Entry.Ddl change) {
                change.tables().forEach(known::remove);
                if (change.kind() != SchemaChange.Kind.DROPPED) {
                    known.add(change.table());
                }
            }
        }
        if (part.state() == ChangeLog.Part.State.LAST) {
            assembler.finish();
            pass(epoch, part.transaction());
        }
    }

    private void skipTo(long newEpoch, long transaction, String reason) throws SQLException {
        Set<TableName> candidates = new HashSet<>(known);
        candidates.addAll(log.tablesSince(newEpoch == epoch ? passed : 0));
        List<TableName> tables = selection.get().gapTables(candidates, log.naming());
        // The unfinished transaction must not look finished, or a cursor would be saved past the gap.
        if (open != null) {
            open.interrupt();
        }
        if (newEpoch != epoch) {
            seen = stamp -> false;
            start = BEFORE_ANY;
        }
        pass(newEpoch, transaction);
        if (!tables.isEmpty()) {
            emit(loss(transaction, tables, reason));
        }
    }

    private void pass(long newEpoch, long transaction) {
        epoch = newEpoch;
        passed = transaction;
        offset = ChangeLog.START;
        open = null;
        lastGap = null;
    }

    private void emit(Chunk read) {
        List<Entry> entries = read.transaction() != start.transaction()
                ? read.entries()
                : read.entries().stream()
                        .filter(entry ->
                                !start.covers(new LogPosition(read.epoch(), read.transaction(), entry.ordinal())))
                        .toList();
        if (entries.isEmpty()) {
            return;
        }
        if (read.last()
                && entries.stream().allMatch(entry -> entry instanceof Entry.Gap gap && gap.isFromRestore())
                && !chunks.isEmpty()
                && isLoss(chunks.get(0))) {
            // Writes to the tables that were repaired first would make two gaps of one restore.
            chunks.subList(1, chunks.size()).clear();
        }
        if (endsWithLoss() && read.last() && entries.stream().allMatch(Entry.Gap.class::isInstance)) {
            Entry.Gap first = (Entry.Gap) chunks.remove(chunks.size() - 1).lastEntry();
            List<TableName> tables = Stream.concat(Stream.of(first), entries.stream())
                    .flatMap(gap -> gap.tables().stream())
                    .distinct()
                    .toList();
            chunks.add(loss(read.transaction(), tables, first.reason()));
        } else {
            chunks.add(read.with(entries, read.last()));
        }
    }

    private Chunk loss(long transaction, List<TableName> tables, String reason) {
        return Chunk.ofGap(LogPosition.after(epoch, transaction), tables, reason);
    }

    private boolean endsWithLoss() {
        return !chunks.isEmpty() && isLoss(chunks.get(chunks.size() - 1));
    }

    private static boolean isLoss(Chunk chunk) {
        return chunk.lastEntry().ordinal() == LogPosition.END;
    }
}

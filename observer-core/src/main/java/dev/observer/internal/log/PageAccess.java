package dev.observer.internal.log;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.EntryFilter;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog.Part;
import dev.observer.internal.log.SharedPage.PartOffset;
import dev.observer.internal.log.SharedPages.Look;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One consumer's way into the {@link SharedPages}. It fetches for all what is not there, and narrows pages to its own tables. */
public final class PageAccess implements PageSharing, AutoCloseable {

    private static final Duration CAUGHT_UP_WITHIN = Duration.ofMillis(100);
    private static final Duration FOR_THE_READER = Duration.ofMillis(100);

    private final SharedPages pages;
    private final ChangeLog log;
    private final ChangeLog.Reader reader;
    private final Selection own;
    private final Selection common;
    private final boolean shares;
    private final Duration longestSilence;
    private final EntryFilter filter;
    private final Map<TableName, Boolean> wanted = new HashMap<>();
    private final long openedAt = System.nanoTime();
    private @Nullable Selection lastCovering;

    // The consumer works on one page while the next is read ahead.
    private @Nullable SharedPage older;
    private @Nullable SharedPage newer;

    private boolean crowdedOut;
    private boolean closed;

    /**
     * It must be closed.
     *
     * @param common what all of the instance's consumers want
     * @param longestSilence for how long the last look at the log's end is believed
     */
    public PageAccess(SharedPages pages, ChangeLog log, Selection own, Selection common, Duration longestSilence) {
        this.pages = pages;
        this.log = log;
        this.reader = log.newReader();
        this.own = own;
        this.common = common;
        this.shares = covers(common, own);
        this.longestSilence = longestSilence;
        this.filter = new EntryFilter(own, log.naming());
    }

    /** Whether what is read for the one can be narrowed to the other by leaving out tables. */
    private static boolean covers(Selection wide, Selection narrow) {
        return wide.excluded().equals(narrow.excluded())
                && wide.keysOnly().equals(narrow.keysOnly())
                && wide.hidden().equals(narrow.hidden())
                && wide.wanted().containsAll(narrow.wanted());
    }

    @Override
    public @Nullable Parts partsAfter(long epoch, long transaction, long offset) throws SQLException {
        PartOffset from = new PartOffset(transaction, offset);
        release();
        crowdedOut = false;
        long readersPages = pages.readersPages().count();
        Parts known = recall(epoch, from);
        if (known == null && shares && isReadersNext(epoch, from)) {
            pages.readersPages().await(readersPages + 1, Deadline.after(FOR_THE_READER));
            known = recall(epoch, from);
        }
        if (known != null || !shares || crowdedOut) {
            return known;
        }
        pages.fetching().lock();
        try {
            known = recall(epoch, from);
            crowdedOut |= known == null && !pages.hasRoom();
            return known != null || crowdedOut || pages.isUnshared(from) ? known : fetch(epoch, from);
        } finally {
            pages.fetching().unlock();
        }
    }

    @Override
    public void forget() {
        pages.forget();
    }

    @Override
    public ChangeLog.Limit limit() {
        return crowdedOut ? pages.smallPage() : ChangeLog.Limit.FULL;
    }

    /** Whether the reader is in the middle of a backlog, and about to fetch this very page. */
    private boolean isReadersNext(long epoch, PartOffset from) {
        Look look = look(epoch, from);
        return look != null && look.head().transaction() >= from.transaction() && pages.isReaderAt(from);
    }

    private synchronized @Nullable Look look(long epoch, PartOffset from) {
        return closed ? null : pages.lookFrom(this, epoch, from);
    }

    private @Nullable Parts recall(long epoch, PartOffset from) {
        Look look = look(epoch, from);
        if (look == null) {
            return null;
        }
        for (SharedPage page : pages.pagesAt(epoch, from, this::keepsUpWith)) {
            Parts parts = isCoveredBy(page.selection()) ? take(page, from, look.head()) : null;
            if (parts != null) {
                return parts;
            }
        }
        boolean recent = look.askedAt() - openedAt > 0
                && Duration.ofNanos(System.nanoTime() - look.askedAt()).compareTo(longestSilence) < 0
                && !pages.isOutdated(look);
        return recent ? atEnd(from, look.head()) : null;
    }

    /** The reader's pages may hold a single commit each. A consumer that lags does better to fetch many at once. */
    private boolean keepsUpWith(SharedPage page) {
        return page.readAt() - openedAt > 0 && !(page.isOlderThan(CAUGHT_UP_WITHIN) && wantsSomeOf(page));
    }

    private boolean wantsSomeOf(SharedPage page) {
        return page.tables().stream().anyMatch(this::wants);
    }

    private static @Nullable Parts atEnd(PartOffset from, LogPosition head) {
        return from.equals(new PartOffset(head.transaction() + 1, ChangeLog.START))
                ? new Parts(List.of(), head, System.nanoTime())
                : null;
    }

    private @Nullable Parts fetch(long epoch, PartOffset from) throws SQLException {
        HighWaterMark.Seen mark = log.highWaterMark().seen();
        long askedAt = System.nanoTime();
        ChangeLog.Request request = new ChangeLog.Request(
                from.transaction(), from.offset(), common, mark.mark().transaction(), ChangeLog.Limit.FULL);
        ChangeLog.Page read = reader.read(request);
        if (read == null || read.bounds().epoch() != epoch || mark.isLostIn(read.bounds())) {
            return null;
        }
        log.highWaterMark().raise(read.bounds().newest());
        SharedPage page = SharedPage.of(request, read, pages.consumersSince(read));
        pages.fetched(page, read.bounds(), askedAt);
        if (page != null) {
            return take(page, from, read.bounds().end());
        }
        if (read.parts().isEmpty()) {
            return atEnd(from, read.bounds().end());
        }
        pages.markUnshared(from);
        return null;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isCoveredBy(Selection wide) {
        if (wide != lastCovering && !covers(wide, own)) {
            return false;
        }
        lastCovering = wide;
        return true;
    }

    private @Nullable Parts take(SharedPage page, PartOffset from, LogPosition head) {
        boolean wantsSome = wantsSomeOf(page);
        List<Part> parts = wantsSome ? page.partsAfter(from) : page.outlineAfter(from);
        if (parts.isEmpty() || parts.get(0).transaction() != from.transaction()) {
            return null;
        }
        if (wantsSome && !pin(page)) {
            crowdedOut = true;
            return null;
        }
        if (wantsSome && !page.tables().stream().allMatch(this::wants)) {
            parts = parts.stream().map(this::narrowed).toList();
        }
        // The page may be newer than the look that led to it.
        long last = parts.get(parts.size() - 1).transaction();
        return new Parts(
                parts, LogPosition.after(head.epoch(), Math.max(head.transaction(), last)), page.pausesStoredBy());
    }

    private Part narrowed(Part part) {
        List<Entry> entries = new ArrayList<>();
        for (Entry entry : part.entries()) {
            Entry told = entry instanceof Entry.Change change
                    ? wants(change.layout().table()) ? change : null
                    : filter.of(entry);
            if (told != null) {
                entries.add(told);
            }
        }
        return part.with(entries);
    }

    private boolean wants(TableName table) {
        return wanted.computeIfAbsent(table, name -> own.observes(name, log.naming()));
    }

    private synchronized boolean pin(SharedPage page) {
        if (closed || !pages.pin(page)) {
            return false;
        }
        newer = page;
        return true;
    }

    private synchronized void release() {
        if (older != null) {
            pages.unpin(older);
        }
        older = newer;
        newer = null;
    }

    @Override
    public synchronized void close() {
        closed = true;
        release();
        release();
        pages.leave(this);
    }
}

package dev.observer.internal.log;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.SharedPage.PartOffset;
import dev.observer.internal.support.AwaitableCounter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pages of the log that an instance holds for its durable consumers, and where the log was last seen to end. The
 * reader adds the tail, and consumers that are behind add what they fetch. Each consumer comes through a {@link PageAccess}.
 *
 * <p>A page goes when every consumer has passed it, when it is old, or when memory is short. One that a consumer is working on is
 * <i>pinned</i>: it counts against the memory whether or not it can still be found here.
 */
public final class SharedPages implements PageSharing {

    private static final long SMALLEST_PAGE = 64 << 10;
    private static final Duration KEPT_FOR = Duration.ofSeconds(5);

    private final long bufferSize;
    private final AwaitableCounter readersPages = new AwaitableCounter();

    /** Consumers fetch in turn, so that each finds what the one before has read. */
    private final ReentrantLock fetching = new ReentrantLock(true);

    // Apart, since their pages overlap.
    private final NavigableMap<PartOffset, SharedPage> tail = new TreeMap<>();
    private final NavigableMap<PartOffset, SharedPage> fetched = new TreeMap<>();

    private final Map<PageAccess, PartOffset> offsets = new HashMap<>();
    private final Map<SharedPage, Integer> references = new HashMap<>();
    private final Map<SharedPage, Integer> pins = new HashMap<>();
    private long bytes;
    private long pinnedBytes;

    private @Nullable Look look;
    private @Nullable PartOffset readersOffset;
    private @Nullable PartOffset unshared;
    private long consumers;
    private long consumersSince;
    private volatile long outdatedAt = System.nanoTime();

    /** The log's ends, as they were at some time after {@code askedAt}. */
    record Look(LogPosition head, long prunedTo, long askedAt) {}

    public SharedPages(long bufferSize) {
        this.bufferSize = bufferSize;
    }

    /** No consumer takes itself to be at the end of the log until the database has been asked again. */
    public void outdate() {
        outdatedAt = System.nanoTime();
    }

    @Override
    public void found(long epoch, ChangeLog.Request request, ChangeLog.Page page, long askedAt) {
        SharedPage shared = epoch == page.bounds().epoch() && isWanted()
                ? SharedPage.of(request, page, consumersSince(page))
                : null;
        List<ChangeLog.Part> parts = page.parts();
        synchronized (this) {
            readersOffset = parts.isEmpty() ? PartOffset.of(request) : PartOffset.after(parts.get(parts.size() - 1));
            add(tail, shared, page.bounds(), askedAt);
        }
        readersPages.advance();
    }

    /** Since when the consumers' rows are known to be as they were with this page. One check after that serves all such pages. */
    synchronized long consumersSince(ChangeLog.Page page) {
        if (page.consumers() == 0 || page.consumers() != consumers) {
            consumers = page.consumers();
            consumersSince = System.nanoTime();
        }
        return consumersSince;
    }

    synchronized void fetched(@Nullable SharedPage page, ChangeLog.Bounds bounds, long askedAt) {
        add(fetched, page, bounds, askedAt);
    }

    private void add(
            Map<PartOffset, SharedPage> pages, @Nullable SharedPage page, ChangeLog.Bounds bounds, long askedAt) {
        Look last = look;
        if (last != null && last.head().epoch() != bounds.epoch()) {
            if (askedAt - last.askedAt() < 0) {
                return;
            }
            forget();
            last = null;
        }
        // Answers may be handed in out of order.
        look = last == null
                ? new Look(bounds.end(), bounds.prunedTo(), askedAt)
                : new Look(
                        last.head().covers(bounds.end()) ? last.head() : bounds.end(),
                        Math.max(last.prunedTo(), bounds.prunedTo()),
                        askedAt - last.askedAt() > 0 ? askedAt : last.askedAt());
        if (page != null) {
            refer(page, 1);
            SharedPage replaced = pages.put(page.start(), page);
            if (replaced != null) {
                refer(replaced, -1);
            }
        }
        evict(page);
    }

    @Override
    public synchronized void forget() {
        for (Map<PartOffset, SharedPage> pages : List.of(tail, fetched)) {
            pages.values().forEach(page -> refer(page, -1));
            pages.clear();
        }
        look = null;
        unshared = null;
        consumers = 0;
    }

    private void evict(@Nullable SharedPage spared) {
        PartOffset hindmost =
                offsets.values().stream().min(PartOffset::compareTo).orElse(null);
        for (Map<PartOffset, SharedPage> pages : List.of(tail, fetched)) {
            for (Iterator<SharedPage> oldestFirst = pages.values().iterator(); oldestFirst.hasNext(); ) {
                SharedPage page = oldestFirst.next();
                if (bytes <= capacity()
                        && !page.isOlderThan(KEPT_FOR)
                        && hindmost != null
                        && page.end().compareTo(hindmost) > 0) {
                    break;
                }
                if (!pins.containsKey(page) && !page.equals(spared)) {
                    oldestFirst.remove();
                    refer(page, -1);
                }
            }
        }
    }

    /** The rest of the buffer is for the small pages of consumers that find this full. */
    private long capacity() {
        return bufferSize - bufferSize / 4;
    }

    /** A consumer holds two pages at a time, and a page takes twice its stored size on the heap. */
    synchronized ChangeLog.Limit smallPage() {
        return ChangeLog.Limit.ofBytes(Math.max(SMALLEST_PAGE, bufferSize / 4 / 4 / Math.max(1, offsets.size())));
    }

    private synchronized boolean isWanted() {
        return !offsets.isEmpty();
    }

    /** Notes where the consumer is. Null if nothing is known of that place: it is pruned, or of another epoch. */
    synchronized @Nullable Look lookFrom(PageAccess access, long epoch, PartOffset from) {
        offsets.put(access, from);
        return look != null && look.head().epoch() == epoch && look.prunedTo() < from.transaction() ? look : null;
    }

    boolean isOutdated(Look known) {
        return known.askedAt() - outdatedAt <= 0;
    }

    /** The pages that hold what follows the place. Of the reader's, only one that is {@code suitable}. */
    synchronized List<SharedPage> pagesAt(long epoch, PartOffset from, Predicate<SharedPage> suitable) {
        if (look == null || look.head().epoch() != epoch) {
            return List.of();
        }
        return Stream.of(tail.floorEntry(from), fetched.floorEntry(from))
                .filter(Objects::nonNull)
                .map(Map.Entry::getValue)
                .filter(page -> page.end().compareTo(from) > 0)
                .filter(page -> !page.equals(tail.get(page.start())) || suitable.test(page))
                .toList();
    }

    synchronized boolean isReaderAt(PartOffset from) {
        return from.equals(readersOffset);
    }

    /** Whether the page at this place was last found to be unfit for sharing. */
    synchronized boolean isUnshared(PartOffset from) {
        return from.equals(unshared);
    }

    synchronized void markUnshared(PartOffset from) {
        unshared = from;
    }

    AwaitableCounter readersPages() {
        return readersPages;
    }

    ReentrantLock fetching() {
        return fetching;
    }

    synchronized boolean hasRoom() {
        return pinnedBytes < capacity();
    }

    /** False if the pinned pages fill the memory, and this is none of them. */
    synchronized boolean pin(SharedPage page) {
        if (!hasRoom() && !pins.containsKey(page)) {
            return false;
        }
        pinnedBytes += count(pins, page, 1);
        refer(page, 1);
        return true;
    }

    synchronized void unpin(SharedPage page) {
        pinnedBytes += count(pins, page, -1);
        refer(page, -1);
    }

    synchronized void leave(PageAccess access) {
        offsets.remove(access);
        evict(null);
    }

    private void refer(SharedPage page, int change) {
        bytes += count(references, page, change);
    }

    /** Returns by how much that changes the bytes of the pages that are counted at all. */
    private static long count(Map<SharedPage, Integer> counts, SharedPage page, int change) {
        boolean before = counts.containsKey(page);
        boolean after = counts.merge(page, change, (one, other) -> one + other == 0 ? null : one + other) != null;
        return before == after ? 0 : change * page.bytes();
    }
}

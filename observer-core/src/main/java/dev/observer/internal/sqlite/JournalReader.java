package dev.observer.internal.sqlite;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.concurrent.Threads;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.delivery.Entry;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.durable.DurableLog;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The thread that feeds live listeners from the log in the file, and runs errands that no transaction took along. */
final class JournalReader {
    private static final Log LOG = LogFactory.getLog(JournalReader.class);
    private static final Duration SOON = Duration.ofMillis(10);

    private final CaptureContext context;
    private final Journal journal;
    private final JournalUpkeep upkeep;
    private final DurableLog.Feed feed;
    private final AtomicLong flushesAsked = new AtomicLong();
    private final Progress flushesDone = new Progress();
    private volatile boolean running;
    private volatile @Nullable Thread thread;
    private @Nullable Place place;
    private volatile boolean failing;

    JournalReader(CaptureContext context, Journal journal, JournalUpkeep upkeep, DurableLog.Feed feed) {
        this.context = context;
        this.journal = journal;
        this.upkeep = upkeep;
        this.feed = feed;
    }

    synchronized void start() {
        if (!running) {
            running = true;
            thread = Threads.start("observer-reader-" + context.name(), this::run);
        }
    }

    synchronized void stop() {
        running = false;
        journal.activity().advance();
        Threads.join(thread, Duration.ofSeconds(1));
    }

    boolean isFailing() {
        return failing;
    }

    boolean flush(Deadline deadline) {
        long asked = flushesAsked.incrementAndGet();
        journal.activity().advance();
        return flushesDone.await(asked, deadline);
    }

    private void run() {

        while (running) {
            long activity = journal.activity().count();
            Duration wait = context.settings().pollInterval();
            try {
                wait = turn();
                failing = false;
            } catch (SQLException | RuntimeException | Error failure) {
                if (running && !failing) {
                    LOG.warn("Could not read the log of \"" + context.name()
                            + "\", and will go on from the same place: " + failure);
                }
                failing = true;
            }
            journal.activity().await(activity + 1, Deadline.after(wait));
        }
    }

    /** Returns how long the next turn can wait. */
    private Duration turn() throws SQLException {
        long asked = flushesAsked.get();
        boolean errandsLeft = !upkeep.runDue();
        if (!context.backlog().hasRoom()) {
            return SOON;
        }
        DurableLog.Page page = feed.next();
        for (Chunk chunk : page.chunks()) {
            if (!chunk.entries().stream().allMatch(Entry.Change.class::isInstance)) {
                context.clock().tick();
            }
            context.backlog().addToMemory(chunk);
        }
        Place reached = page.reached();
        if (reached != null && !reached.equals(place)) {
            if (place != null && place.epoch() != reached.epoch()) {
                upkeep.claim();
            }
            place = reached;
            journal.news().advance();
        }
        if (!page.atEnd()) {
            return Duration.ZERO;
        }
        flushesDone.advanceTo(asked);
        return Collections.min(List.of(
                context.settings().pollInterval(),
                errandsLeft && journal.exists() ? SOON.multipliedBy(5) : upkeep.interval()));
    }
}

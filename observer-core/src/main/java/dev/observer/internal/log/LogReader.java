package dev.observer.internal.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.entry.Backlog;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.FlushRequests;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The thread that feeds live listeners from a stored log, and has that log maintained. Nothing that it meets ends it. */
public final class LogReader {

    private static final Log LOG = LogFactory.getLog(LogReader.class);
    private static final Duration FIRST_RETRY = Duration.ofMillis(50);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(2);
    private static final Duration BACKLOG_FULL = Duration.ofMillis(5);
    /** Only the database can tell of a restore, a new epoch or a later release. */
    private static final Duration LONGEST_UNASKED = Duration.ofSeconds(1);

    private static final Duration GRACE = Duration.ofMillis(200);

    private final LogDriver driver;
    private final LogFeed feed;
    private final LogMaintenance maintenance;
    private final Backlog backlog;
    private final LiveProgress progress;
    private final SchemaClock clock;
    private final AwaitableCounter commitSignal;
    private final FlushRequests flushes = new FlushRequests();
    private final Queue<List<TableName>> uncaptured = new ConcurrentLinkedQueue<>();
    private volatile boolean running;
    private volatile int failures;
    private volatile @Nullable Thread thread;

    /** Up to here the backlog has all. */
    private LogPosition position;

    private LogPosition head;
    private Deadline mustAsk = Deadline.after(Duration.ZERO);

    public LogReader(
            ChangeLog log,
            LogDriver driver,
            LogPosition start,
            Supplier<Selection> selection,
            Settings settings,
            Backlog backlog,
            LiveProgress progress,
            SharedPages pages,
            SchemaClock clock) {
        this.driver = driver;
        this.feed = new LogFeed(
                log, new Bookmark(start, ""), selection, settings.delivery().maxBatchSize(), pages);
        this.maintenance = new LogMaintenance(driver, settings, this::reportUncaptured);
        this.backlog = backlog;
        this.progress = progress;
        this.clock = clock;
        this.commitSignal = log.commitSignal();
        this.position = start;
        this.head = start;
    }

    public synchronized void start(Workers workers) {
        if (!running) {
            running = true;
            progress.readBy(driver::wake);
            progress.accepted(position, backlog.accepted());
            driver.start(workers);
            maintenance.start(workers);
            thread = workers.start("reader", this::run);
        }
    }

    public synchronized void stop() {
        running = false;
        maintenance.askToStop();
        driver.wake();
        Thread ending = thread;
        Threads.join(ending, GRACE);
        driver.stop();
        Threads.join(ending, GRACE);
        maintenance.join(GRACE);
        // A thread that was about to call may have connected again.
        driver.stop();
    }

    /** The first failure is usually a connection that has gone, and the next attempt repairs it. */
    public boolean isFailing() {
        return failures > 1;
    }

    /** Waits until the backlog has accepted all that was committed before the call. */
    public boolean flush(Deadline deadline) {
        return flushes.await(driver::wake, deadline);
    }

    /** Tells live listeners that these tables' changes do not reach the log. */
    public void reportUncaptured(List<TableName> tables) {
        if (!tables.isEmpty()) {
            uncaptured.add(tables);
            driver.wake();
        }
    }

    private void run() {
        while (running) {
            try {
                follow();
            } catch (InterruptedException interrupted) {
                LOG.debug("The reader was interrupted.");
            } catch (SQLException | RuntimeException failure) {
                int before = failures;
                failures = before + 1;
                if (before == 0 && running) {
                    LOG.warn("Could not read the log, and will go on from the same place: " + failure);
                }
                driver.disconnect();
            }
        }
        driver.disconnect();
    }

    private void follow() throws SQLException, InterruptedException {
        if (failures > 0) {
            TimeUnit.MILLISECONDS.sleep(
                    Math.min(FIRST_RETRY.toMillis() << Math.min(failures - 1, 10), LONGEST_RETRY.toMillis()));
            driver.prepare(true);
            maintenance.renewSoon();
        }
        feed.moveTo(new Bookmark(position, ""));
        feed.noteTables();
        mustAsk = Deadline.after(Duration.ZERO);
        for (boolean committed = false; running; ) {
            long found = catchUp(committed);
            if (failures > 0) {
                LOG.info("Reading the log again.");
                failures = 0;
            }
            committed = driver.await(found, maintenance.readersDeadline());
        }
    }

    /** Reads all that is committed by now. Returns how many transactions were new. */
    private long catchUp(boolean committed) throws SQLException, InterruptedException {
        long request = flushes.latest();
        LogPosition before = head;
        driver.prepare(false);
        LogFeed.Page page = take(firstPage(committed));
        if (head.epoch() != before.epoch()) {
            maintenance.checkSoon();
            maintenance.runIfReaders();
        }
        LogPosition end = head;
        while (running && !page.atEnd() && !position.covers(end)) {
            maintenance.runIfReaders();
            page = take(feed.next());
        }
        if (running) {
            // In a new epoch the triggers may be outdated, and whoever has waited will go on to write.
            boolean checked = !maintenance.owesCheck();
            addUncaptured();
            if (checked) {
                flushes.complete(request);
            }
            maintenance.runIfReaders();
        }
        return head.epoch() == before.epoch() ? head.transaction() - before.transaction() : 1;
    }

    private LogFeed.Page firstPage(boolean expected) throws SQLException {
        LogFeed.Page relayed = expected && !flushes.isPending() && !mustAsk.hasPassed() ? feed.justStored() : null;
        if (relayed != null) {
            return relayed;
        }
        mustAsk = Deadline.after(LONGEST_UNASKED);
        // So that polls and false hints read no page.
        return expected ? feed.next() : feed.poll();
    }

    private LogFeed.Page take(LogFeed.Page page) throws SQLException, InterruptedException {
        if (!page.head().equals(head)) {
            head = page.head();
            commitSignal.advance();
        }
        while (running && !page.chunks().isEmpty() && !backlog.hasRoom()) {
            driver.prepare(false);
            maintenance.runIfReaders();
            TimeUnit.NANOSECONDS.sleep(BACKLOG_FULL.toNanos());
        }
        for (Chunk chunk : page.chunks()) {
            if (!chunk.entries().stream().allMatch(Entry.Change.class::isInstance)) {
                clock.tick();
            }
            LogPosition after = LogPosition.after(chunk);
            backlog.addToMemory(chunk);
            position = after;
        }
        if (page.reached() != null) {
            position = page.reached();
        }
        progress.accepted(position, backlog.accepted());
        return page;
    }

    private void addUncaptured() {
        for (List<TableName> tables = uncaptured.peek(); tables != null; tables = uncaptured.peek()) {
            backlog.addToMemory(Chunk.ofGap(position, tables, driver.whyUncaptured()));
            uncaptured.remove();
        }
    }
}

package dev.observer.internal.postgres;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.concurrent.Threads;
import dev.observer.internal.jdbc.SqlFunction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The thread that numbers and reads the log. Nothing that it meets ends it. */
final class Reader {

    private static final Log LOG = LogFactory.getLog(Reader.class);
    private static final Duration FIRST_RETRY = Duration.ofMillis(50);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(2);
    private static final Duration BACKLOG_FULL = Duration.ofMillis(5);

    private final CaptureContext context;
    private final Link link;
    private final LogCursor cursor;
    private final Chores chores;
    private final SqlFunction<Queries, Boolean> reinstall;
    private final Pacer pacer;
    private final AtomicLong flushesAsked = new AtomicLong();
    private final Progress flushesDone = new Progress();
    private final Progress news = new Progress();
    private volatile boolean running;
    private volatile boolean failing;
    private volatile @Nullable Thread thread;
    private LogCursor.Head seen = new LogCursor.Head(0, 0, 0);
    /** Only then is a page asked for unseen, so that polls and false hints read none. */
    private boolean committedHere;

    Reader(
            CaptureContext context,
            Link link,
            LogCursor cursor,
            Chores chores,
            SqlFunction<Queries, Boolean> reinstall) {
        this.context = context;
        this.link = link;
        this.cursor = cursor;
        this.chores = chores;
        this.reinstall = reinstall;
        this.pacer = new Pacer(link, context.settings().pollInterval());
    }

    void start() {
        running = true;
        thread = Threads.start("observer-reader-" + context.name(), this::run);
    }

    void stop() {
        running = false;
        pacer.wake();
        Thread ending = thread;
        Threads.join(ending, Duration.ofMillis(200));
        link.disconnect();
        Threads.join(ending, Duration.ofMillis(200));
    }

    /** Rises when it finds new transactions, for durable consumers to read too. */
    Progress news() {
        return news;
    }

    boolean isFailing() {
        return failing;
    }

    void wake() {
        pacer.wake();
    }

    boolean flush(Deadline deadline) {
        long asked = flushesAsked.incrementAndGet();
        pacer.wake();
        return flushesDone.await(asked, deadline);
    }

    private void run() {
        Duration retry = Duration.ZERO;
        while (running) {
            try {
                pacer.pause(retry);
                long found = catchUp(!retry.isZero());
                if (!retry.isZero()) {
                    LOG.info("Reading the log of \"" + context.name() + "\" again.");
                    retry = Duration.ZERO;
                }
                failing = false;
                committedHere = pacer.await(found, chores.next());
            } catch (InterruptedException interrupted) {
                LOG.debug("The reader was interrupted.");
            } catch (SQLException | RuntimeException | Error failure) {
                if (running && retry.isZero()) {
                    LOG.warn("Could not read the log of \"" + context.name()
                            + "\", and will go on from the same place: " + failure);
                }
                // The first failure is usually a connection that has gone, and the next attempt mends it.
                failing = !retry.isZero();
                link.disconnect();
                retry = retry.isZero() ? FIRST_RETRY : Collections.min(List.of(retry.multipliedBy(2), LONGEST_RETRY));
            }
        }
        link.disconnect();
    }

    /** Reads all that is committed by now. Returns how many transactions were new. */
    private long catchUp(boolean afterFailure) throws SQLException, InterruptedException {
        long asked = flushesAsked.get();
        if (afterFailure) {
            link.call(reinstall);
            chores.renewSoon();
        }
        LogCursor.Head head = link.call(this::look);
        long found = head.epoch() == seen.epoch() ? head.position() - seen.position() : 1;
        seen = head;
        if (found > 0) {
            news.advance();
        }
        if (head.numbered() > 0) {
            hint();
        }
        while (running && !cursor.hasReached(head)) {
            if (context.backlog().hasRoom()) {
                readPage(head);
            } else {
                pacer.pause(BACKLOG_FULL);
                link.awaitHint(0);
            }
            if (!cursor.hasReached(head)) {
                runChores();
            }
        }
        if (running) {
            flushesDone.advanceTo(asked);
            runChores();
        }
        return found;
    }

    private void readPage(LogCursor.Head head) throws SQLException {
        link.call(queries -> {
            cursor.readPage(head, queries);
            return true;
        });
    }

    private LogCursor.Head look(Queries queries) throws SQLException {
        long epoch = cursor.epoch();
        LogCursor.Head head =
                committedHere && context.backlog().hasRoom() ? cursor.lookAndRead(queries) : cursor.look(queries);
        if (cursor.epoch() != epoch) {
            chores.renewSoon();
            chores.checkSchema(queries);
        }
        return head;
    }

    private void runChores() throws SQLException {
        if (chores.next().hasPassed()) {
            link.call(queries -> {
                chores.runDue(queries);
                return true;
            });
        }
    }

    // Apart from the numbering: anyone can fill the server's queue of notifications, and that fails the transaction.
    private void hint() {
        try {
            link.call(queries ->
                    queries.query("BEGIN; SET LOCAL synchronous_commit = off; NOTIFY @schema@; COMMIT", row -> true));
        } catch (SQLException failure) {
            LOG.debug("Could not notify other instances. They will poll.", failure);
        }
    }
}

package dev.observer.internal.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The work that recurs beside reading: renewing claims, checking the schema and pruning the log, in that order. The
 * reader does it between its looks, unless it may wait for locks: then it has a thread of its own.
 */
final class LogMaintenance {

    private static final Log LOG = LogFactory.getLog(LogMaintenance.class);
    private static final Duration BETWEEN_PRUNING_BATCHES = Duration.ofMillis(10);
    private static final Duration RETRY_AFTER = Duration.ofMillis(500);

    private final LogDriver driver;
    private final Duration interval;
    private final Duration schemaCheckInterval;
    private final Consumer<List<TableName>> uncaptured;
    private final AtomicBoolean claimsInDoubt = new AtomicBoolean();
    private final AtomicLong checksAsked = new AtomicLong();
    private final AwaitableCounter requests = new AwaitableCounter();
    private volatile long checksDone;
    private volatile @Nullable Thread thread;
    private volatile boolean running;
    private Deadline nextRenewal;
    private Deadline nextCheck;
    private Deadline nextPruning;
    private boolean warned;

    LogMaintenance(LogDriver driver, Settings settings, Consumer<List<TableName>> uncaptured) {
        this.driver = driver;
        this.interval = settings.log().maintenanceInterval();
        this.schemaCheckInterval = settings.schemaCheckInterval();
        this.uncaptured = uncaptured;
        this.nextRenewal = Deadline.after(interval);
        this.nextCheck = Deadline.after(schemaCheckInterval);
        this.nextPruning = Deadline.after(interval);
    }

    void start(Workers workers) {
        running = true;
        if (driver.maintenanceMayWait()) {
            thread = workers.start("maintenance", this::run);
        }
    }

    void askToStop() {
        running = false;
        requests.advance();
    }

    void join(Duration grace) {
        Threads.join(thread, grace);
    }

    /** When the reader must call {@link #runIfReaders} again. */
    Deadline readersDeadline() {
        return driver.maintenanceMayWait() ? Deadline.after(ChronoUnit.FOREVER.getDuration()) : next();
    }

    /** Does what is due, if that is the reader's job. */
    void runIfReaders() throws SQLException {
        if (!driver.maintenanceMayWait()) {
            runDue();
        }
    }

    /** After an outage our claims may have lapsed, and must be renewed before any check removes their triggers. */
    void renewSoon() {
        claimsInDoubt.set(true);
        requests.advance();
    }

    void checkSoon() {
        checksAsked.incrementAndGet();
        renewSoon();
    }

    /** Whether a check that was asked for has yet to be tried. The reader is woken when it has been. */
    boolean owesCheck() {
        return checksDone < checksAsked.get();
    }

    private void run() {
        while (running) {
            long asked = requests.count();
            Deadline next;
            try {
                runDue();
                next = next();
            } catch (SQLException | RuntimeException failure) {
                if (running && !warned) {
                    LOG.warn("Could not check the triggers or prune the log, and will try again: " + failure);
                }
                warned = true;
                claimsInDoubt.set(true);
                next = Deadline.after(RETRY_AFTER);
            }
            if (running) {
                requests.await(asked + 1, next);
                Thread.interrupted();
            }
        }
    }

    private Deadline next() {
        return Stream.of(nextRenewal, nextCheck, nextPruning)
                .min(Comparator.comparingLong(Deadline::nanosLeft))
                .orElseThrow();
    }

    /** Each is put off even if it fails, so that one which keeps failing does not keep the others from running. */
    private void runDue() throws SQLException {
        long asked = checksAsked.get();
        if (claimsInDoubt.getAndSet(false) || nextRenewal.hasPassed()) {
            nextRenewal = Deadline.after(interval);
            driver.renewClaims();
        }
        if (checksDone < asked || nextCheck.hasPassed()) {
            check(asked);
        }
        if (nextPruning.hasPassed()) {
            nextPruning = Deadline.after(interval);
            if (driver.prune()) {
                nextPruning = Deadline.after(BETWEEN_PRUNING_BATCHES);
            }
        }
    }

    private void check(long asked) throws SQLException {
        try {
            uncaptured.accept(driver.checkSchema());
            warned = false;
        } finally {
            nextCheck = Deadline.after(schemaCheckInterval);
            if (checksDone < asked) {
                checksDone = asked;
                driver.wake();
            }
        }
    }
}

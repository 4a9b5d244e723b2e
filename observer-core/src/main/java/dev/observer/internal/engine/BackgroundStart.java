package dev.observer.internal.engine;

import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Repeats a start that found the database down until it has worked, and then runs the steps that have waited for it. */
final class BackgroundStart {

    private static final Log LOG = LogFactory.getLog(BackgroundStart.class);
    private static final long FIRST_RETRY_MILLIS = 250;
    private static final long LONGEST_RETRY_MILLIS = 4000;

    private final String dataSource;
    private final Workers workers;
    private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
    private final AwaitableCounter wakes = new AwaitableCounter();
    private final AwaitableCounter ended = new AwaitableCounter();

    private volatile @Nullable Thread thread;
    private volatile @Nullable Thread cancelled;
    private volatile @Nullable String problem;
    private volatile boolean refused;
    private volatile String logged = "";

    BackgroundStart(String dataSource, Workers workers) {
        this.dataSource = dataSource;
        this.workers = workers;
    }

    /** {@code outage} tells the failures of a database that does not answer from those of one that does. */
    synchronized void begin(RuntimeException cause, Runnable start, Predicate<RuntimeException> outage) {
        logged = "";
        report(cause, true);
        long woken = wakes.count();
        thread = workers.start("start", () -> run(start, outage, woken));
    }

    /** Runs the step at once, unless the start is still to come. Then it is repeated until it has worked. */
    void whenDone(Runnable step) {
        synchronized (this) {
            if (thread != null) {
                steps.add(step);
                return;
            }
        }
        runSteps();
        step.run();
    }

    private void runSteps() {
        for (Runnable step = steps.peek(); step != null && !isCancelledThread(); step = steps.peek()) {
            step.run();
            steps.remove(step);
        }
    }

    private void run(Runnable start, Predicate<RuntimeException> outage, long wokenBefore) {
        long woken = wokenBefore;
        boolean started = false;
        for (long pause = FIRST_RETRY_MILLIS; isOwnThread(); pause = Math.min(2 * pause, LONGEST_RETRY_MILLIS)) {
            wakes.await(woken + 1, Deadline.after(Duration.ofMillis(pause)));
            Thread.interrupted();
            woken = wakes.count();
            try {
                if (!started && isOwnThread()) {
                    start.run();
                    started = true;
                }
                while (isOwnThread() && !finish()) {
                    runSteps();
                }
            } catch (RuntimeException failure) {
                if (isOwnThread()) {
                    report(failure, outage.test(failure));
                }
            }
        }
    }

    private synchronized boolean finish() {
        if (steps.isEmpty() && isOwnThread()) {
            end();
        }
        return steps.isEmpty();
    }

    private void end() {
        thread = null;
        problem = null;
        ended.advance();
    }

    private void report(RuntimeException failure, boolean outage) {
        String message = String.valueOf(failure.getMessage());
        // A pool words each timeout with other numbers.
        String kind = outage ? "outage" : message.replaceAll("\\d+", "");
        if (!kind.equals(logged)) {
            logged = kind;
            if (outage) {
                LOG.warn("Observer waits for the database, and starts when it answers. " + message);
            } else {
                LOG.error(
                        "Observer cannot start on DataSource \"" + dataSource + "\", and keeps trying: " + message,
                        failure instanceof ConfigurationException ? null : failure);
            }
        }
        refused = !outage;
        problem = (outage ? "waiting for the database: " : "cannot start: ")
                + (failure instanceof ConfigurationException refusal
                        ? refusal.problem()
                        : message.lines().findFirst().orElse(""));
    }

    /** Why it has not started. Null unless it is waiting. */
    @Nullable
    String problem() {
        return problem;
    }

    boolean isWaiting() {
        return problem != null;
    }

    /** Whether the last attempt failed although the database answered. */
    boolean isRefused() {
        return refused;
    }

    synchronized boolean isOwnThread() {
        return Thread.currentThread().equals(thread);
    }

    /** A driver that is connecting ignores interrupts, so the thread may outlive {@link #cancel}. */
    boolean isCancelledThread() {
        return Thread.currentThread().equals(cancelled);
    }

    /** Has the next attempt made now. */
    void wake() {
        wakes.advance();
    }

    /** False if it is still waiting at the deadline. */
    boolean await(Deadline deadline) {
        long before = ended.count();
        return !isWaiting() || isOwnThread() || ended.await(before + 1, deadline);
    }

    /** The steps are kept for the next start. */
    void cancel() {
        Thread ending;
        synchronized (this) {
            ending = thread;
            if (ending == null) {
                return;
            }
            cancelled = ending;
            end();
        }
        wake();
        Threads.join(ending, Duration.ofMillis(50));
    }
}

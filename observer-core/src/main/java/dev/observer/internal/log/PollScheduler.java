package dev.observer.internal.log;

import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Decides when the reader looks at the log next: at a commit of this instance, at a hint, or when the poll is due.
 * Anyone can send hints, so each that leads to nothing doubles the time for which the next must wait.
 */
public final class PollScheduler {

    /** Each look costs the server a commit of its own. So the more the last one found, the longer commits may gather. */
    private static final int MOST_GATHER_MILLIS = 10;

    private final Duration pollInterval;
    private final Semaphore signals = new Semaphore(0);
    private final AtomicBoolean committed = new AtomicBoolean();
    private final AtomicBoolean hinted = new AtomicBoolean();
    private long distrustMillis;
    private boolean followedHint;

    public PollScheduler(Duration pollInterval) {
        this.pollInterval = pollInterval;
    }

    /** This instance has committed. */
    public void wake() {
        signal(committed);
    }

    /** Someone says that they have. */
    public void hint() {
        signal(hinted);
    }

    private void signal(AtomicBoolean flag) {
        if (!flag.getAndSet(true)) {
            signals.release();
        }
    }

    /**
     * Waits after a look, which found so many transactions, until the deadline at the latest. True if this instance
     * has committed meanwhile.
     */
    public boolean await(long found, Deadline latest) throws InterruptedException {
        if (found > 0) {
            distrustMillis /= 4;
        } else if (followedHint) {
            distrustMillis = Math.min(pollInterval.toMillis(), Math.max(1, distrustMillis * 2));
        } else {
            distrustMillis /= 2;
        }
        Deadline heedHints = Deadline.after(Duration.ofMillis(distrustMillis));
        if (found > 1 && (hinted.get() || committed.get())) {
            TimeUnit.MILLISECONDS.sleep(Math.min(MOST_GATHER_MILLIS, found - 1));
        }
        Deadline poll = Deadline.after(pollInterval);
        signals.drainPermits();
        while (!committed.get()) {
            long left = Math.min(
                    Math.min(poll.nanosLeft(), latest.nanosLeft()),
                    hinted.get() ? heedHints.nanosLeft() : Long.MAX_VALUE);
            if (!signals.tryAcquire(left, TimeUnit.NANOSECONDS)) {
                break;
            }
        }
        followedHint = hinted.getAndSet(false);
        return committed.getAndSet(false);
    }
}

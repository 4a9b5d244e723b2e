package dev.observer.internal.log;

import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the reader looks at the log next: at a commit of this instance, at a hint, or when the poll is due.
 * Anyone can send hints, so each that leads to nothing doubles the time for which the next must wait.
 * Only a poll finds other clients' commits, so polls come quickly after one that found some, and then slow down again.
 */
public final class PollScheduler {

    /** Each look costs the server a commit of its own. So the more the last one found, the longer commits may gather. */
    private static final int MOST_GATHER_MILLIS = 10;

    private static final long SHORTEST_POLL_NANOS = 1_000_000;

    /** The wait for a poll is the time since one last found something, divided by this. */
    private static final int SLOWING = 8;

    private final Duration pollInterval;
    private final LongSupplier nanoClock;
    private final Semaphore signals = new Semaphore(0);
    private final AtomicBoolean committed = new AtomicBoolean();
    private final AtomicBoolean hinted = new AtomicBoolean();
    private long distrustMillis;
    private boolean followedHint;
    private boolean lastHintWasTrue;
    private boolean polled;

    /** Null while no poll has found anything. */
    private @Nullable Long foundByPollAt;

    public PollScheduler(Duration pollInterval) {
        this(pollInterval, System::nanoTime);
    }

    PollScheduler(Duration pollInterval, LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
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
     * has committed meanwhile, or if a hint has come and the one before was true.
     */
    public boolean await(long found, Deadline latest) throws InterruptedException {
        learnFrom(found);
        Deadline heedHints = Deadline.after(Duration.ofMillis(distrustMillis));
        if (found > 1 && (hinted.get() || committed.get())) {
            TimeUnit.MILLISECONDS.sleep(Math.min(MOST_GATHER_MILLIS, found - 1));
        }
        Deadline poll = Deadline.after(untilPoll(found));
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
        boolean own = committed.getAndSet(false);
        polled = !own && !followedHint && poll.hasPassed();
        return own || (followedHint && lastHintWasTrue);
    }

    private void learnFrom(long found) {
        if (followedHint) {
            lastHintWasTrue = found > 0;
        }
        // A poll may also have come just before the signal for what it found.
        if (polled && found > 0 && !hinted.get() && !committed.get()) {
            foundByPollAt = nanoClock.getAsLong();
        }
        if (found > 0) {
            distrustMillis /= 4;
        } else if (followedHint) {
            distrustMillis = Math.min(pollInterval.toMillis(), Math.max(1, distrustMillis * 2));
        } else {
            distrustMillis /= 2;
        }
    }

    Duration untilPoll(long found) {
        Long since = foundByPollAt;
        if (since == null) {
            return pollInterval;
        }
        long least = SHORTEST_POLL_NANOS * Math.max(1, Math.min(MOST_GATHER_MILLIS, found - 1));
        Duration wait = Duration.ofNanos(Math.max(least, (nanoClock.getAsLong() - since) / SLOWING));
        return wait.compareTo(pollInterval) < 0 ? wait : pollInterval;
    }
}

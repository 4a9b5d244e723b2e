package dev.observer.internal.postgres.driver;

import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Decides when the reader looks at the log next: at a commit of this instance, at a hint, or when the poll is due.
 * Anyone can send hints, so each that leads to nothing doubles the time for which the next must wait.
 */
public final class PollScheduler {

    /** A thread can wait on the socket or on a commit, but not on both. It takes turns of this length. */
    private static final int TURN_MILLIS = 20;

    private static final Duration LOCAL_COMMITS_LIKELY = Duration.ofSeconds(2);
    /** Each look costs the server a commit of its own. So the more the last one found, the longer commits may gather. */
    private static final int MOST_GATHER_MILLIS = 10;

    private final DedicatedConnection dedicated;
    private final Duration pollInterval;
    private final Semaphore wakeUps = new Semaphore(0);
    private Deadline expectLocal = Deadline.after(Duration.ZERO);
    private Deadline heedHints = Deadline.after(Duration.ZERO);
    private long distrustMillis;
    private boolean hinted;

    public PollScheduler(DedicatedConnection dedicated, Duration pollInterval) {
        this.dedicated = dedicated;
        this.pollInterval = pollInterval;
    }

    public void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    /**
     * Waits after a look, which found so many transactions, until the deadline at the latest. True if this instance
     * has committed meanwhile.
     */
    public boolean await(long found, Deadline latest) throws SQLException, InterruptedException {
        if (found > 0) {
            distrustMillis /= 4;
        } else if (hinted) {
            distrustMillis = Math.min(pollInterval.toMillis(), Math.max(1, distrustMillis * 2));
        } else {
            distrustMillis /= 2;
        }
        heedHints = Deadline.after(Duration.ofMillis(distrustMillis));
        hinted = dedicated.awaitHint(0);
        if (found > 1 && (hinted || wakeUps.availablePermits() > 0)) {
            TimeUnit.MILLISECONDS.sleep(Math.min(MOST_GATHER_MILLIS, found - 1));
        }
        Deadline poll = Deadline.after(pollInterval);
        while (!(hinted && heedHints.hasPassed())) {
            long left = Math.min(
                    Math.min(poll.nanosLeft(), latest.nanosLeft()), hinted ? heedHints.nanosLeft() : Long.MAX_VALUE);
            if (left <= 0 || awaitTurn(left)) {
                break;
            }
        }
        boolean committed = wakeUps.drainPermits() > 0;
        if (committed) {
            expectLocal = Deadline.after(LOCAL_COMMITS_LIKELY);
        }
        return committed;
    }

    /** True if this instance has committed. */
    private boolean awaitTurn(long nanos) throws SQLException, InterruptedException {
        int millis = (int) Math.max(1, Math.min(TURN_MILLIS, TimeUnit.NANOSECONDS.toMillis(nanos)));
        boolean onSocket = dedicated.isListening() && !hinted && expectLocal.hasPassed() && !dedicated.isInDemand();
        if (wakeUps.tryAcquire(
                onSocket ? 0 : dedicated.isListening() ? TimeUnit.MILLISECONDS.toNanos(millis) : nanos,
                TimeUnit.NANOSECONDS)) {
            wakeUps.release();
            return true;
        }
        hinted |= dedicated.awaitHint(onSocket ? millis : 1);
        return false;
    }
}

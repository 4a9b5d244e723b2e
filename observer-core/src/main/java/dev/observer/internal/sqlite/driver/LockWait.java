package dev.observer.internal.sqlite.driver;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.sqlite.BusyHandler;

/**
 * Waits for the write lock on a virtual thread. SQLite would sleep in native code, which keeps a carrier thread. A few
 * such waiters keep them all, and the lock's holder cannot go on once it has parked.
 */
public final class LockWait extends BusyHandler {
    private static final long LONGEST_PAUSE_NANOS = 50_000_000;

    private final RawConnection sql;
    /** SQLite asks only where waiting can help. It does not where two transactions would wait for each other. */
    private boolean asked;

    public LockWait(RawConnection sql) {
        this.sql = sql;
    }

    /** Makes a call that takes locks and does nothing else. It may be made many times. */
    public <T> T take(SqlCall<T> locking) throws SQLException {
        int timeout = Threads.isVirtual()
                ? (int) sql.query("PRAGMA busy_timeout").get(0).number(0)
                : 0;
        if (timeout == 0) {
            return locking.call();
        }
        setHandler(sql.connection(), this);
        return Cleanup.always(() -> repeat(locking, Deadline.after(Duration.ofMillis(timeout))), () -> {
            clearHandler(sql.connection());
            sql.db().busy_timeout(timeout);
        });
    }

    private <T> T repeat(SqlCall<T> locking, Deadline deadline) throws SQLException {
        // As in SQLite's own wait, an interrupt is left for later.
        boolean interrupted = false;
        try {
            for (long pause = 500_000; ; pause = Math.min(LONGEST_PAUSE_NANOS, pause * 2)) {
                asked = false;
                try {
                    return locking.call();
                } catch (SQLException failure) {
                    if (!asked || deadline.hasPassed()) {
                        throw failure;
                    }
                }
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(Math.min(pause, deadline.nanosLeft()));
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    protected int callback(int earlierCalls) {
        asked = true;
        return 0;
    }
}

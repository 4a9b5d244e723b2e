package dev.observer.internal.sqlite.durable;

import dev.observer.internal.jdbc.SqlCall;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps our own work on the file out of the application's way. A write of ours that overlapped one of its transactions
 * could fail that with BUSY_SNAPSHOT, whatever its busy time-out.
 */
public final class IdleGate {
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final ReentrantLock readsAndCommits = new ReentrantLock(true);
    private volatile boolean readsBlockCommits = true;
    private int present;
    private boolean closed;

    /** A connection may have a transaction from now on. It waits while we write. */
    void enter() {
        lock.lock();
        try {
            while (closed) {
                changed.awaitUninterruptibly();
            }
            present++;
        } finally {
            lock.unlock();
        }
    }

    void leave() {
        lock.lock();
        try {
            present--;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Runs the work if no transaction is open. For up to {@code drain} it holds new ones back to bring that about. */
    boolean run(Duration drain, SqlCall<Boolean> work) throws SQLException {
        if (!close(drain)) {
            return false;
        }
        try {
            return work.call();
        } finally {
            reopen();
        }
    }

    private boolean close(Duration drain) {
        lock.lock();
        try {
            if (closed) {
                return false;
            }
            closed = true;
            try {
                long left = drain.toNanos();
                while (present > 0 && left > 0) {
                    left = changed.awaitNanos(left);
                }
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
            if (present > 0) {
                reopen();
            }
            return closed;
        } finally {
            lock.unlock();
        }
    }

    private void reopen() {
        lock.lock();
        try {
            closed = false;
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    boolean readsBlockCommits() {
        return readsBlockCommits;
    }

    void journalModeIs(String mode) {
        readsBlockCommits = !mode.equals("wal");
    }

    /** For a read of ours, or a commit of the application's. Outside WAL mode the one would make the other BUSY. */
    public <T> T exclusively(SqlCall<T> readOrCommit) throws SQLException {
        if (!readsBlockCommits) {
            return readOrCommit.call();
        }
        readsAndCommits.lock();
        try {
            return readOrCommit.call();
        } finally {
            readsAndCommits.unlock();
        }
    }
}

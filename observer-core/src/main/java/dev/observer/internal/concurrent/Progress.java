package dev.observer.internal.concurrent;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** A count that only rises, and that threads can wait on. */
public final class Progress {

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition advanced = lock.newCondition();
    private volatile long count;

    public long count() {
        return count;
    }

    public void advance() {
        lock.lock();
        try {
            advanceTo(count + 1);
        } finally {
            lock.unlock();
        }
    }

    public void advanceTo(long reached) {
        lock.lock();
        try {
            count = Math.max(count, reached);
            advanced.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** False if the time ran out, or the thread was interrupted. */
    public boolean await(long wanted, Deadline deadline) {
        lock.lock();
        try {
            long left = deadline.nanosLeft();
            while (count < wanted && left > 0) {
                left = advanced.awaitNanos(left);
            }
            return count >= wanted;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        } finally {
            lock.unlock();
        }
    }

    public void awaitUninterruptibly(long wanted) {
        if (count >= wanted) {
            return;
        }
        lock.lock();
        try {
            while (count < wanted) {
                advanced.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }
}

package dev.observer.internal.support;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** A count that only rises, and that threads can wait on. */
public final class AwaitableCounter {

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition advanced = lock.newCondition();
    private final AtomicLong count = new AtomicLong();

    public long count() {
        return count.get();
    }

    public void advance() {
        count.incrementAndGet();
        signal();
    }

    public void advanceTo(long reached) {
        long known = count.get();
        while (known < reached && !count.compareAndSet(known, reached)) {
            known = count.get();
        }
        signal();
    }

    // After the count has moved, since taking the lock can fail when the heap is full.
    private void signal() {
        lock.lock();
        try {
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
            while (count() < wanted && left > 0) {
                left = advanced.awaitNanos(left);
            }
            return count() >= wanted;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        } finally {
            lock.unlock();
        }
    }

    public void awaitUninterruptibly(long wanted) {
        boolean interrupted = false;
        // In rounds, so that a signal which was lost delays the caller and does not hang it.
        while (count() < wanted) {
            await(wanted, Deadline.after(Duration.ofSeconds(1)));
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

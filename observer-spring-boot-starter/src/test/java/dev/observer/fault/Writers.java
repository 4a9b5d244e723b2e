package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToIntFunction;

/** Threads that write without end, except while they are held. They start held. */
final class Writers implements AutoCloseable {
    private final Semaphore turns = new Semaphore(0, true);
    private final AtomicLong written = new AtomicLong();
    private final List<Thread> threads = new ArrayList<>();
    private volatile Throwable failure;
    private volatile boolean closed;
    private boolean held = true;

    /** {@code write} gives the number of rows that it has surely changed. */
    Writers(int count, long seed, ToIntFunction<Random> write) {
        for (int i = 0; i < count; i++) {
            Random random = new Random(seed + i);
            Thread thread = new Thread(() -> repeat(write, random), "writer");
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
    }

    private void repeat(ToIntFunction<Random> write, Random random) {
        for (turns.acquireUninterruptibly(); !closed; turns.acquireUninterruptibly()) {
            try {
                written.addAndGet(write.applyAsInt(random));
            } catch (RuntimeException | AssertionError unexpected) {
                failure = unexpected;
            }
            turns.release();
            LockSupport.parkNanos(5_000_000);
        }
        turns.release();
    }

    long written() {
        return written.get();
    }

    /** Returns once no write is under way. */
    void hold() throws InterruptedException {
        if (!held) {
            assertThat(turns.tryAcquire(threads.size(), Waits.LIMIT.toSeconds(), TimeUnit.SECONDS))
                    .as("the writers return")
                    .isTrue();
            held = true;
        }
        if (failure != null) {
            throw new AssertionError("A writer failed", failure);
        }
    }

    void release() {
        if (held) {
            held = false;
            turns.release(threads.size());
        }
    }

    @Override
    public void close() throws InterruptedException {
        closed = true;
        release();
        for (Thread thread : threads) {
            thread.join(Waits.LIMIT.toMillis());
        }
    }
}

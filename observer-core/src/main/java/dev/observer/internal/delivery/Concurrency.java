package dev.observer.internal.delivery;

import dev.observer.internal.support.Threads;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** How many calls a consumer makes at once, and on what kind of thread. */
public record Concurrency(int calls, Function<String, ThreadFactory> threadsByName) {

    public static final Concurrency NONE = new Concurrency(1, Concurrency::platformThreads);

    public static ThreadFactory platformThreads(String prefix) {
        AtomicInteger made = new AtomicInteger();
        return work -> Threads.create(prefix + made.incrementAndGet(), work);
    }

    public Concurrency atMost(int most) {
        return new Concurrency(Math.min(calls, most), threadsByName);
    }
}

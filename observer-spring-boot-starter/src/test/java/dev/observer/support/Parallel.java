package dev.observer.support;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Runs work on several threads at once. */
public final class Parallel {

    private Parallel() {}

    /** Gets the number of its thread. */
    public interface Work {
        void run(int thread) throws Exception;
    }

    /** Returns when all have ended, and throws what any of them threw. */
    public static void run(int threads, Work work) throws Exception {
        run(threads, Duration.ofMinutes(3), work);
    }

    public static void run(int threads, Duration limit, Work work) throws Exception {
        ExecutorService executor = Executors.newFixedThreadPool(threads);
        try {
            List<Callable<Object>> tasks = IntStream.range(0, threads)
                    .<Callable<Object>>mapToObj(thread -> () -> {
                        work.run(thread);
                        return thread;
                    })
                    .toList();
            for (Future<Object> task : executor.invokeAll(tasks, limit.toSeconds(), TimeUnit.SECONDS)) {
                task.get();
            }
        } finally {
            executor.shutdownNow();
        }
    }
}

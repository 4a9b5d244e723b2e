package dev.observer.internal.durable.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.delivery.Concurrency;
import dev.observer.internal.durable.RestartOrPause;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls on worker threads. A call waits for the earlier ones that share a key with it, and for nothing else. One
 * that has failed holds its keys until its owner has it retried or gives it up. One thread owns an instance.
 */
public final class KeyedCalls<T> {

    private static final ThreadLocal<Boolean> WORKER = new ThreadLocal<>();

    private final int mostAtOnce;
    private final int mostInOneCall;
    private final Function<List<T>, @Nullable Throwable> work;
    private final BooleanSupplier mayStart;
    private final ExecutorService threads;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Set<Call> unfinished = new LinkedHashSet<>();
    private final Map<Object, Call> newestByKey = new HashMap<>();
    private final Deque<Call> ready = new ArrayDeque<>();
    private final Deque<Call> failed = new ArrayDeque<>();
    private final Queue<Call> delayed = new PriorityQueue<>(Comparator.comparingLong(call -> call.retryAt));
    private int workers;
    private int running;
    private long bytes;

    /** One item's way through the calls. */
    public final class Call {

        private final T item;
        private final Set<Object> keys;
        private final long size;
        private final List<Call> successors = new ArrayList<>();
        private int predecessors;
        private int attempts;
        private boolean alone;
        private long retryAt;
        private @Nullable Throwable failure;

        private Call(T item, Set<Object> keys, long size) {
            this.item = item;
            this.keys = keys;
            this.size = size;
        }

        public T item() {
            return item;
        }

        public int attempts() {
            return attempts;
        }

        public Throwable failure() {
            return requireNonNull(failure);
        }
    }

    /**
     * @param work returns what a call threw, or null
     * @param mayStart asked before each call
     */
    public KeyedCalls(
            String name,
            Concurrency concurrency,
            int mostInOneCall,
            Function<List<T>, @Nullable Throwable> work,
            BooleanSupplier mayStart) {
        this.mostAtOnce = concurrency.calls();
        this.mostInOneCall = mostInOneCall;
        this.work = work;
        this.mayStart = mayStart;
        this.threads =
                Executors.newCachedThreadPool(concurrency.threadsByName().apply("observer-consumer-" + name + "-"));
    }

    public static boolean isWorkerThread() {
        return WORKER.get() != null;
    }

    public void add(T item, Set<Object> keys, long size) {
        change(() -> {
            Call call = new Call(item, keys, size);
            for (Object key : keys) {
                Call earlier = newestByKey.put(key, call);
                if (earlier != null) {
                    earlier.successors.add(call);
                    call.predecessors++;
                }
            }
            unfinished.add(call);
            bytes += size;
            if (call.predecessors == 0) {
                ready.add(call);
            }
        });
    }

    public boolean hasRoom(int mostItems, long mostBytes) {
        return read(() -> unfinished.size() < mostItems && (bytes < mostBytes || unfinished.size() < 2));
    }

    /** The earliest item that is not done. */
    public Optional<T> oldest() {
        return read(() -> unfinished.stream().findFirst().map(Call::item));
    }

    public List<T> unfinished() {
        return read(() -> unfinished.stream().map(Call::item).toList());
    }

    /** Whether anything is left that does not wait for a retry. */
    public boolean isBusy() {
        return read(() -> running > 0 || !ready.isEmpty() || !failed.isEmpty());
    }

    /** The items that have failed, and have not succeeded or been given up since. */
    public List<T> failing() {
        return read(() -> unfinished.stream()
                .filter(call -> call.attempts > 0)
                .map(Call::item)
                .toList());
    }

    /** Starts the retries that are due, and returns the next failure to decide on. */
    public Optional<Call> nextFailure() {
        change(() -> {
            while (!delayed.isEmpty() && delayed.element().retryAt - System.nanoTime() <= 0) {
                ready.addFirst(delayed.remove());
            }
        });
        return read(() -> Optional.ofNullable(failed.poll()));
    }

    public Optional<Duration> untilNextRetry() {
        return read(() ->
                Optional.ofNullable(delayed.peek()).map(call -> Duration.ofNanos(call.retryAt - System.nanoTime())));
    }

    public void retry(Call call, Duration delay) {
        change(() -> {
            call.retryAt = System.nanoTime() + delay.toNanos();
            delayed.add(call);
        });
    }

    /** Those that wait for a retry. */
    public List<Call> delayed() {
        return read(() -> List.copyOf(delayed));
    }

    public void giveUp(Call call) {
        change(() -> {
            delayed.remove(call);
            finish(call);
        });
    }

    /** Waits until a call ends, for this long at most. It may return sooner, so the caller loops. */
    @SuppressWarnings("WaitNotInLoop")
    public void await(Duration time) {
        lock.lock();
        try {
            if (failed.isEmpty()) {
                changed.awaitNanos(time.toNanos());
            }
        } catch (InterruptedException interrupted) {
            threads.shutdownNow();
            throw RestartOrPause.restart();
        } finally {
            lock.unlock();
        }
    }

    /** Starts no further call, and waits for those under way, since a repeat must not overtake them. An interrupt is passed on to them. */
    public void close() {
        change(threads::shutdown);
        while (!threads.isTerminated()) {
            try {
                threads.awaitTermination(1, TimeUnit.MINUTES);
            } catch (InterruptedException interrupted) {
                threads.shutdownNow();
            }
        }
    }

    private void runWorker() {
        WORKER.set(true);
        List<Call> batch = List.of();
        try {
            for (batch = take(); !batch.isEmpty(); batch = take()) {
                List<Call> made = batch;
                Throwable failure = work.apply(made.stream().map(Call::item).toList());
                Thread.interrupted();
                batch = List.of();
                change(() -> end(made, failure));
            }
        } catch (RuntimeException | Error crash) {
            List<Call> lost = batch;
            change(() -> {
                workers--;
                end(lost, crash);
            });
        }
    }

    /** Empty if the worker is to end. Ready items share no key, so any may go into one call. */
    private List<Call> take() {
        return read(() -> {
            List<Call> batch = new ArrayList<>();
            int share = Math.min(mostInOneCall, Math.max(1, ready.size() / mostAtOnce));
            while (batch.size() < share
                    && !ready.isEmpty()
                    && !threads.isShutdown()
                    && mayStart.getAsBoolean()
                    && (batch.isEmpty() || !(batch.get(0).alone || ready.element().alone))) {
                batch.add(ready.remove());
            }
            if (batch.isEmpty()) {
                workers--;
            } else {
                running++;
            }
            return batch;
        });
    }

    private void end(List<Call> batch, @Nullable Throwable failure) {
        running -= batch.isEmpty() ? 0 : 1;
        for (Call call : batch) {
            call.alone = true;
            if (failure == null) {
                finish(call);
            } else if (batch.size() > 1) {
                ready.addFirst(call);
            } else {
                call.attempts++;
                call.failure = failure;
                failed.add(call);
            }
        }
        changed.signalAll();
    }

    private void finish(Call call) {
        unfinished.remove(call);
        bytes -= call.size;
        call.keys.forEach(key -> newestByKey.remove(key, call));
        for (Call next : call.successors) {
            if (--next.predecessors == 0) {
                ready.add(next);
            }
        }
    }

    /** Makes a change, and then starts the workers that it calls for. */
    private void change(Runnable change) {
        read(() -> {
            change.run();
            while (workers < Math.min(mostAtOnce, running + ready.size()) && !threads.isShutdown()) {
                threads.execute(this::runWorker);
                workers++;
            }
            return true;
        });
    }

    private <R> R read(Supplier<R> question) {
        lock.lock();
        try {
            return question.get();
        } finally {
            lock.unlock();
        }
    }
}

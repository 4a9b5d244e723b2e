package dev.observer.internal.delivery;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The calls of one DataSource's listeners: which are running since when, and how long they take. */
public final class Calls {

    private static final Log LOG = LogFactory.getLog(Calls.class);

    private final Duration stalledAfter;
    private final Set<Call> running = ConcurrentHashMap.newKeySet();
    private final Map<String, Timer> timers = new HashMap<>();
    private final List<Consumer<Timer>> subscribers = new ArrayList<>();

    public Calls(Duration stalledAfter) {
        this.stalledAfter = stalledAfter;
    }

    /** The timer of a live listener, or of a durable consumer. */
    public synchronized Timer timer(String listener, boolean durable) {
        return timers.computeIfAbsent(durable + listener, key -> {
            Timer timer = new Timer(listener, durable);
            subscribers.forEach(subscriber -> subscriber.accept(timer));
            return timer;
        });
    }

    /** Hands over the timers that there are, and each that is made later. */
    public synchronized void onEachTimer(Consumer<Timer> subscriber) {
        subscribers.add(subscriber);
        timers.values().forEach(subscriber);
    }

    /** The names of the live listeners, or of the durable consumers, that have a call which has lasted too long. */
    public Set<String> stalled(boolean durable) {
        return running.stream()
                .filter(call -> call.timer.durable == durable && call.isStalled())
                .map(call -> call.timer.listener)
                .collect(Collectors.toSet());
    }

    /** The names of the live listeners that are being called. */
    public Set<String> runningLive() {
        return running.stream()
                .filter(call -> !call.timer.durable)
                .map(call -> call.timer.listener)
                .collect(Collectors.toSet());
    }

    /** Logs each call that has lasted too long, once, with where its thread is. */
    public void reportStalled() {
        for (Call call : running) {
            if (!call.reported && call.isStalled()) {
                call.reported = true;
                LOG.warn("A call of " + call.timer + " has lasted longer than observer.consumers.stalled-after ("
                        + stalledAfter.toMillis() + "ms), and holds up "
                        + (call.timer.durable ? "its later changes" : "every live listener")
                        + ". Give what it waits for a time-out. Thread " + call.thread.getName() + " is"
                        + Arrays.stream(call.thread.getStackTrace())
                                .map(frame -> "\n\tat " + frame)
                                .collect(Collectors.joining()));
            }
        }
    }

    /** One listener's totals. */
    public final class Timer {

        private final String listener;
        private final boolean durable;
        private final LongAdder count = new LongAdder();
        private final LongAdder nanos = new LongAdder();

        private Timer(String listener, boolean durable) {
            this.listener = listener;
            this.durable = durable;
        }

        /** Notes a call on this thread, until it is closed. Any number may be open at once. */
        public Call begin() {
            countOne();
            return resume();
        }

        /** The same, but its time is added to that of a call which is counted by itself. */
        Call resume() {
            Call call = new Call(this);
            running.add(call);
            return call;
        }

        void countOne() {
            count.increment();
        }

        public String listener() {
            return listener;
        }

        public boolean isDurable() {
            return durable;
        }

        public long count() {
            return count.sum();
        }

        public long nanos() {
            return nanos.sum();
        }

        @Override
        public String toString() {
            return durable ? "durable consumer \"" + listener + "\"" : "listener " + listener;
        }
    }

    /** A call that is running. */
    public final class Call implements AutoCloseable {

        private final Timer timer;
        private final Thread thread = Thread.currentThread();
        private final long began = System.nanoTime();
        private volatile long progressed = began;
        private volatile boolean reported;

        private Call(Timer timer) {
            this.timer = timer;
        }

        /** It stands for several calls of methods, and one more has returned. */
        public void progress() {
            progressed = System.nanoTime();
            returned();
        }

        private boolean isStalled() {
            return Duration.ofNanos(System.nanoTime() - progressed).compareTo(stalledAfter) > 0;
        }

        private void returned() {
            if (reported) {
                reported = false;
                LOG.info("The stalled call of " + timer + " has ended.");
            }
        }

        @Override
        public void close() {
            running.remove(this);
            timer.nanos.add(System.nanoTime() - began);
            returned();
        }
    }
}

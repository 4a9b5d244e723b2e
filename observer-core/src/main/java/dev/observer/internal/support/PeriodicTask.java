package dev.observer.internal.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Runs a task at an interval, on a thread of its own. A task that keeps failing is reported once. */
public final class PeriodicTask {

    private static final Log LOG = LogFactory.getLog(PeriodicTask.class);

    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Thread thread;
    private volatile boolean failing;

    public PeriodicTask(Workers workers, String role, Duration interval, Callable<?> task) {
        this.thread = workers.start(role, () -> run(Thread.currentThread().getName(), interval, task));
    }

    /** Whether the task failed when it last ran. */
    public boolean isFailing() {
        return failing;
    }

    public void stop() {
        stopped.countDown();
        Threads.join(thread, Duration.ofMillis(200));
    }

    private void run(String name, Duration interval, Callable<?> task) {

        try {
            while (!stopped.await(interval.toMillis(), TimeUnit.MILLISECONDS)) {
                failing = !attempt(name, task, failing);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean attempt(String name, Callable<?> task, boolean failedBefore) {
        try {
            task.call();
            return true;
        } catch (Exception failure) {
            if (!failedBefore && stopped.getCount() > 0) {
                LOG.warn(name + " failed, and will try again: " + failure);
            }
            return false;
        }
    }
}

package dev.observer.internal.support;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The long-lived threads of one DataSource. Each outlives whatever its work throws, a full heap included. */
public final class Workers {

    private static final Log LOG = LogFactory.getLog(Workers.class);
    private static final long PAUSE_NANOS = 200_000_000;

    /** Work that has run this long since it last crashed counts as running again. */
    private static final long RECOVERY_NANOS = 1_000_000_000;

    private final String dataSource;
    private final Set<Worker> running = ConcurrentHashMap.newKeySet();

    public Workers(String dataSource) {
        this.dataSource = dataSource;
    }

    /** Runs the work on a new thread until it returns. If it throws, it is run again after a pause. */
    public Thread start(String role, Runnable work) {
        Worker worker = new Worker("observer-" + role + "-" + dataSource, work);
        Thread thread = Threads.create(worker.name, worker);
        running.add(worker);
        thread.start();
        return thread;
    }

    /** Names a thread that is not doing its work at present, if there is one. */
    public @Nullable String problem() {
        return running.stream()
                .filter(Worker::isDown)
                .map(worker -> "thread " + worker.name + " has crashed, and is being started again")
                .findFirst()
                .orElse(null);
    }

    private final class Worker implements Runnable {

        private final String name;
        private final Runnable work;
        private volatile long upAt = System.nanoTime();
        private boolean reported;

        Worker(String name, Runnable work) {
            this.name = name;
            this.work = work;
        }

        boolean isDown() {
            return System.nanoTime() - upAt < 0;
        }

        // The heap may be full, so the catch block calls nothing: even linking a call for the first time allocates.
        @Override
        public void run() {
            Throwable crash = null;
            while (true) {
                boolean working = false;
                try {
                    if (crash != null) {
                        pauseAfter(crash);
                    }
                    working = true;
                    work.run();
                    running.remove(this);
                    return;
                } catch (Throwable failure) {
                    // Logging may be what failed, and for good. The next round then runs the work without it.
                    crash = working ? failure : null;
                }
            }
        }

        private void pauseAfter(Throwable crash) {
            reported &= isDown();
            upAt = System.nanoTime() + PAUSE_NANOS + RECOVERY_NANOS;
            Thread.interrupted();
            LockSupport.parkNanos(PAUSE_NANOS);
            if (!reported) {
                LOG.error("Thread " + name + " crashed, and is started again.", crash);
                reported = true;
            }
        }
    }
}

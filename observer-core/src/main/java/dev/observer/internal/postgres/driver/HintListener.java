package dev.observer.internal.postgres.driver;

import dev.observer.internal.server.Connections;
import dev.observer.internal.server.Hints;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.PeriodicTask;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The thread that waits on the socket for other instances' hints, so that the reader can wait for commits of this one. */
public final class HintListener implements Hints {

    private static final Log LOG = LogFactory.getLog(HintListener.class);
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final Duration RETRY_AFTER = Duration.ofMillis(500);

    private final Connections<PostgresConnection> connections;
    private final Runnable notifyOthers;
    private @Nullable PeriodicTask task;
    private Deadline nextAttempt = Deadline.after(Duration.ZERO);

    /** {@code notifyOthers} sends a hint if the reader's last look has numbered commits. */
    public HintListener(Connections<PostgresConnection> connections, Runnable notifyOthers) {
        this.connections = connections;
        this.notifyOthers = notifyOthers;
    }

    @Override
    public void start(Workers workers, Runnable hinted) {
        task = new PeriodicTask(workers, "hints", Duration.ZERO, () -> listen(hinted));
    }

    @Override
    public long afterLook(long found) {
        notifyOthers.run();
        return found;
    }

    // It never stops fetching: hints that nobody reads fill the server's queue, and then fail whoever notifies.
    private boolean listen(Runnable hinted) throws InterruptedException {
        if (!nextAttempt.hasPassed()) {
            TimeUnit.NANOSECONDS.sleep(PAUSE.toNanos());
            return true;
        }
        try {
            switch (connections.maintenance().awaitHint(connections.reader(), connections.relay())) {
                case HINT -> hinted.run();
                case NOT_LISTENING -> nextAttempt = Deadline.after(RETRY_AFTER);
                case NOTHING -> {}
            }
        } catch (SQLException failure) {
            LOG.debug("Could not listen for hints. The reader polls meanwhile.", failure);
            nextAttempt = Deadline.after(RETRY_AFTER);
        }
        return true;
    }

    @Override
    public void stop() {
        if (task != null) {
            task.stop();
            task = null;
        }
    }
}

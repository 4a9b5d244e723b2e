package dev.observer.internal.mysql.log;

import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.server.Hints;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Tells the reader when another instance's relay has stored something. The server has no notifications, so it waits for a lock
 * that the relay holds for as long as the log's head stays the same.
 */
public final class HeadWatcher implements Hints {

    private static final Log LOG = LogFactory.getLog(HeadWatcher.class);

    private final OwnTables tables;
    private final MysqlConnection connection;
    private final ChangeLog log;
    private final BooleanSupplier leading;
    private final Duration pollInterval;
    private volatile boolean running;
    private @Nullable Thread thread;

    /** While this instance is {@code leading}, its relay wakes the reader directly. */
    public HeadWatcher(
            OwnTables tables,
            MysqlConnection connection,
            ChangeLog log,
            BooleanSupplier leading,
            Duration pollInterval) {
        this.tables = tables;
        this.connection = connection;
        this.log = log;
        this.leading = leading;
        this.pollInterval = pollInterval;
    }

    @Override
    public void start(Workers workers, Runnable hint) {
        running = true;
        thread = workers.start("hints", () -> watch(hint));
    }

    /** The relay has gathered commits already, and its lock tells the other instances. */
    @Override
    public long afterLook(long found) {
        return Math.min(found, 1);
    }

    @Override
    public void stop() {
        running = false;
        log.commitSignal().advance();
        connection.disconnect();
        Threads.join(thread, Duration.ofMillis(1));
        connection.disconnect();
        thread = null;
    }

    private void watch(Runnable hint) {
        while (running) {
            long signalCount = log.commitSignal().count();
            if (leading.getAsBoolean()) {
                LockSupport.parkNanos(pollInterval.toNanos());
            } else if (!waitsInVain(log.highWaterMark().mark().transaction())) {
                hint.run();
                // The lock is also free while nobody relays.
                log.commitSignal().await(signalCount + 1, Deadline.after(pollInterval));
            }
        }
    }

    private boolean waitsInVain(long head) {
        try {
            String lock = tables.headLock(head);
            return connection.call(own -> tables.sql("SELECT get_lock(?, 1), release_lock(?)", lock, lock)
                    .query(own, row -> row.getInt(1) == 0)
                    .get(0));
        } catch (SQLException failure) {
            LOG.debug("Could not wait for the relay. The reader will poll.", failure);
            return false;
        }
    }
}

package dev.observer.internal.sqlite.store;

import dev.observer.internal.log.LogDriver;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sqlite.durable.LogConnection;
import dev.observer.internal.sqlite.durable.StoredLog;
import dev.observer.internal.sqlite.durable.StoredLogMaintenance;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.List;

/** Lets the reader wait for this process's commits, and do the writes that no transaction took along. */
final class SqliteLogDriver implements LogDriver {

    private static final Duration RETRY_WRITES = Duration.ofMillis(50);

    private static final Duration LINGER = Duration.ofMillis(5);

    private final StoredLog storedLog;
    private final StoredLogMaintenance maintenance;
    private final LogConnection connection;
    private final Duration pollInterval;
    private final AwaitableCounter wakes = new AwaitableCounter();
    private long activity;
    private long woken;

    SqliteLogDriver(
            StoredLog storedLog, StoredLogMaintenance maintenance, LogConnection connection, Duration pollInterval) {
        this.storedLog = storedLog;
        this.maintenance = maintenance;
        this.connection = connection;
        this.pollInterval = pollInterval;
    }

    @Override
    public void prepare(boolean afterFailure) {
        activity = storedLog.activity().count();
        woken = wakes.count();
        maintenance.runDue();
    }

    @Override
    public boolean await(long found, Deadline latest) {
        // Commits come faster than they are read. Waking the readers for each would slow the writers down.
        if (found > 1) {
            storedLog.gatherCommits(() -> wakes.await(woken + 1, Deadline.after(LINGER)));
        }
        long wait = Math.min(pollInterval.toNanos(), latest.nanosLeft());
        if (!storedLog.deferredWrites().isEmpty() && storedLog.exists()) {
            wait = Math.min(wait, RETRY_WRITES.toNanos());
        }
        storedLog.activity().await(activity + 1, Deadline.after(Duration.ofNanos(wait)));
        return true;
    }

    @Override
    public void wake() {
        wakes.advance();
        storedLog.activity().advance();
    }

    @Override
    public void disconnect() {
        connection.close();
    }

    @Override
    public void renewClaims() {
        maintenance.claim();
    }

    /** The schema is checked with or without a log, and so not by the log's reader. */
    @Override
    public List<TableName> checkSchema() {
        return List.of();
    }

    @Override
    public boolean prune() {
        maintenance.pruneLater();
        return false;
    }
}

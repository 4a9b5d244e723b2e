package dev.observer.internal.server;

import dev.observer.internal.log.LogDriver;
import dev.observer.internal.log.PollScheduler;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Lets the reader wait for hints, and has the log kept in order on another thread and connection than the reader's. */
public final class ServerLogDriver implements LogDriver {

    private final Connections<?> connections;
    private final Hints hints;
    private final Upkeep upkeep;
    private final PollScheduler scheduler;

    public ServerLogDriver(Connections<?> connections, Hints hints, Upkeep upkeep, Duration pollInterval) {
        this.connections = connections;
        this.hints = hints;
        this.upkeep = upkeep;
        this.scheduler = new PollScheduler(pollInterval);
    }

    @Override
    public void start(Workers workers) {
        hints.start(workers, scheduler::hint);
    }

    @Override
    public void stop() {
        hints.stop();
        connections.disconnect();
    }

    @Override
    public void prepare(boolean afterFailure) throws SQLException {
        if (afterFailure) {
            upkeep.recover();
        }
    }

    @Override
    public boolean await(long found, Deadline latest) throws InterruptedException {
        return scheduler.await(hints.afterLook(found), latest);
    }

    @Override
    public void wake() {
        scheduler.wake();
    }

    @Override
    public void disconnect() {
        connections.reader().disconnect();
    }

    @Override
    public boolean maintenanceMayWait() {
        return true;
    }

    @Override
    public void renewClaims() throws SQLException {
        upkeep.renewClaims();
    }

    @Override
    public List<TableName> checkSchema() throws SQLException {
        return upkeep.checkSchema();
    }

    @Override
    public String whyUncaptured() {
        return upkeep.whyUncaptured();
    }

    @Override
    public boolean prune() throws SQLException {
        return upkeep.prune();
    }
}

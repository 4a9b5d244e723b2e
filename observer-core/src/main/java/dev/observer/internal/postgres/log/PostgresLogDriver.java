package dev.observer.internal.postgres.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.log.LogDriver;
import dev.observer.internal.log.PollScheduler;
import dev.observer.internal.postgres.driver.HintListener;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.TriggerReconciler;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.server.Connections;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets the reader wait for hints, and has claims, triggers and the log maintained on another connection than the reader's. */
public final class PostgresLogDriver implements LogDriver {

    private final Settings settings;
    private final Connections<PostgresConnection> connections;
    private final PostgresChangeLog log;
    private final TriggerReconciler reconciler;
    private final Timeline timeline;
    private final SqlAction reinstall;
    private final PollScheduler scheduler;
    private @Nullable HintListener hints;

    public PostgresLogDriver(
            Settings settings,
            Connections<PostgresConnection> connections,
            PostgresChangeLog log,
            TriggerReconciler reconciler,
            Timeline timeline,
            SqlAction reinstall) {
        this.settings = settings;
        this.connections = connections;
        this.log = log;
        this.reconciler = reconciler;
        this.timeline = timeline;
        this.reinstall = reinstall;
        this.scheduler = new PollScheduler(settings.pollInterval());
    }

    @Override
    public void start(Workers workers) {
        hints = new HintListener(workers, connections, scheduler::hint);
    }

    @Override
    public void stop() {
        if (hints != null) {
            hints.stop();
            hints = null;
        }
        connections.disconnect();
    }

    @Override
    public void prepare(boolean afterFailure) throws SQLException {
        if (afterFailure) {
            reinstall.run();
            connections.reader().call(timeline::check);
        }
    }

    @Override
    public boolean await(long found, Deadline latest) throws SQLException, InterruptedException {
        log.notifyOthers();
        return scheduler.await(found, latest);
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
        connections.maintenance().call(queries -> {
            reconciler.renewClaims(queries);
            return true;
        });
    }

    @Override
    public List<TableName> checkSchema() throws SQLException {
        return connections.maintenance().call(queries -> {
            timeline.check(queries);
            return reconciler.check(queries, false);
        });
    }

    @Override
    public boolean prune() throws SQLException {
        return connections
                .maintenance()
                .call(queries -> Queries.first(queries.write(
                        "SELECT @schema@.prune(?::interval, ?::interval)",
                        row -> row.getBoolean(1),
                        settings.log().retention().toString(),
                        settings.log().maxAge().toString())));
    }
}

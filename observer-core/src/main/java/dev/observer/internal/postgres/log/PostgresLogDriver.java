package dev.observer.internal.postgres.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.LogDriver;
import dev.observer.internal.postgres.driver.DedicatedConnection;
import dev.observer.internal.postgres.driver.PollScheduler;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.TriggerReconciler;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.util.List;

/** Lets the reader wait for hints, and maintain claims, triggers and the log on the observer's own connection. */
public final class PostgresLogDriver implements LogDriver {

    private final Settings settings;
    private final DedicatedConnection dedicated;
    private final PostgresChangeLog log;
    private final TriggerReconciler reconciler;
    private final Timeline timeline;
    private final SqlFunction<Queries, ?> reinstall;
    private final PollScheduler scheduler;

    public PostgresLogDriver(
            Settings settings,
            DedicatedConnection dedicated,
            PostgresChangeLog log,
            TriggerReconciler reconciler,
            Timeline timeline,
            SqlFunction<Queries, ?> reinstall) {
        this.settings = settings;
        this.dedicated = dedicated;
        this.log = log;
        this.reconciler = reconciler;
        this.timeline = timeline;
        this.reinstall = reinstall;
        this.scheduler = new PollScheduler(dedicated, settings.pollInterval());
    }

    @Override
    public void prepare(boolean afterFailure) throws SQLException {
        if (afterFailure) {
            dedicated.call(reinstall);
            dedicated.call(timeline::check);
        }
        // Hints that nobody reads fill the server's queue, and then fail whoever notifies.
        dedicated.awaitHint(0);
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
        dedicated.disconnect();
    }

    @Override
    public void renewClaims() throws SQLException {
        dedicated.call(queries -> {
            reconciler.renewClaims(queries);
            return true;
        });
    }

    @Override
    public List<TableName> checkSchema() throws SQLException {
        dedicated.call(timeline::check);
        return dedicated.call(reconciler::check);
    }

    @Override
    public boolean prune() throws SQLException {
        return dedicated.call(queries -> Queries.first(queries.write(
                "SELECT @schema@.prune(?::interval, ?::interval)",
                row -> row.getBoolean(1),
                settings.log().retention().toString(),
                settings.log().maxAge().toString())));
    }
}

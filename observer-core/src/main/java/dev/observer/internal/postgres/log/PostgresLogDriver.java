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
    private final DedicatedConnection link;
    private final PostgresChangeLog log;
    private final TriggerReconciler mender;
    private final Timeline timeline;
    private final SqlFunction<Queries, ?> reinstall;
    private final PollScheduler pacer;

    public PostgresLogDriver(
            Settings settings,
            DedicatedConnection link,
            PostgresChangeLog log,
            TriggerReconciler mender,
            Timeline timeline,
            SqlFunction<Queries, ?> reinstall) {
        this.settings = settings;
        this.link = link;
        this.log = log;
        this.mender = mender;
        this.timeline = timeline;
        this.reinstall = reinstall;
        this.pacer = new PollScheduler(link, settings.pollInterval());
    }

    @Override
    public void prepare(boolean afterFailure) throws SQLException {
        if (afterFailure) {
            link.call(reinstall);
            link.call(timeline::check);
        }
        // Hints that nobody reads fill the server's queue, and then fail whoever notifies.
        link.awaitHint(0);
    }

    @Override
    public boolean await(long found, Deadline latest) throws SQLException, InterruptedException {
        log.notifyOthers();
        return pacer.await(found, latest);
    }

    @Override
    public void wake() {
        pacer.wake();
    }

    @Override
    public void disconnect() {
        link.disconnect();
    }

    @Override
    public void renewClaims() throws SQLException {
        link.call(queries -> {
            mender.renewClaims(queries);
            return true;
        });
    }

    @Override
    public List<TableName> checkSchema() throws SQLException {
        link.call(timeline::check);
        return link.call(mender::check);
    }

    @Override
    public boolean prune() throws SQLException {
        return link.call(queries -> Queries.first(queries.write(
                "SELECT @schema@.prune(?::interval, ?::interval)",
                row -> row.getBoolean(1),
                settings.log().retention().toString(),
                settings.log().maxAge().toString())));
    }
}

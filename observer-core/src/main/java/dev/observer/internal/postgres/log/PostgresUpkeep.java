package dev.observer.internal.postgres.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.log.LogDriver;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.TriggerReconciler;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.server.Connections;
import dev.observer.internal.server.Upkeep;
import java.sql.SQLException;
import java.util.List;

/** Keeps claims, triggers and the log in order. */
public final class PostgresUpkeep implements Upkeep {

    private final Settings settings;
    private final Connections<PostgresConnection> connections;
    private final TriggerReconciler reconciler;
    private final Timeline timeline;
    private final SqlAction reinstall;

    public PostgresUpkeep(
            Settings settings,
            Connections<PostgresConnection> connections,
            TriggerReconciler reconciler,
            Timeline timeline,
            SqlAction reinstall) {
        this.settings = settings;
        this.connections = connections;
        this.reconciler = reconciler;
        this.timeline = timeline;
        this.reinstall = reinstall;
    }

    @Override
    public void recover() throws SQLException {
        reinstall.run();
        connections.reader().call(timeline::check);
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
    public String whyUncaptured() {
        return LogDriver.TRIGGERS_BEYOND_REPAIR;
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

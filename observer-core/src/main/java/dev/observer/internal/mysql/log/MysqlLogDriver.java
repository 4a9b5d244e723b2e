package dev.observer.internal.mysql.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.log.LogDriver;
import dev.observer.internal.log.PollScheduler;
import dev.observer.internal.mysql.catalog.NonTransactionalTables;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.server.Connections;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets the reader wait for the relay, and has claims and the log maintained on another connection than the reader's. */
public final class MysqlLogDriver implements LogDriver {

    private final Connections<MysqlConnection> connections;
    private final OwnClaims claims;
    private final HeadWatcher watcher;
    private final Pruner pruner;
    private final SqlCall<List<TableName>> observed;
    private final PollScheduler scheduler;
    private final NonTransactionalTables nonTransactional = new NonTransactionalTables();
    private volatile @Nullable String problem;

    /** {@code observed} gives the tables that a gap for this instance names. */
    public MysqlLogDriver(
            OwnTables tables,
            Settings settings,
            Connections<MysqlConnection> connections,
            OwnClaims claims,
            HeadWatcher watcher,
            SqlCall<List<TableName>> observed) {
        this.connections = connections;
        this.claims = claims;
        this.watcher = watcher;
        this.observed = observed;
        this.pruner = new Pruner(tables, settings.log());
        this.scheduler = new PollScheduler(settings.pollInterval());
    }

    /** A setting of the server's that has been changed for the worse since the start. */
    public @Nullable String problem() {
        return problem;
    }

    /** As of the last schema check. */
    public NonTransactionalTables nonTransactional() {
        return nonTransactional;
    }

    public Server lookAtServer() throws SQLException {
        return connections.maintenance().call(connection -> {
            Server server = Server.of(connection);
            nonTransactional.refresh(connection, server);
            return server;
        });
    }

    @Override
    public void start(Workers workers) {
        watcher.start(workers, scheduler::hint);
    }

    @Override
    public void stop() {
        watcher.stop();
        connections.disconnect();
    }

    /** The relay makes Observer's database anew if it has gone. */
    @Override
    public void prepare(boolean afterFailure) {}

    /** The relay has gathered commits already, so the reader does not. */
    @Override
    public boolean await(long found, Deadline latest) throws InterruptedException {
        return scheduler.await(Math.min(found, 1), latest);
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
        connections.maintenance().call(claims::renew);
    }

    @Override
    public List<TableName> checkSchema() throws SQLException {
        try {
            lookAtServer().requireSettings();
            problem = null;
        } catch (ConfigurationException wrong) {
            problem = wrong.problem();
        }
        return claims.takeLapse() ? observed.call() : List.of();
    }

    @Override
    public String whyUncaptured() {
        return "this instance was out of touch with the database for longer than observer.log.retention";
    }

    @Override
    public boolean prune() throws SQLException {
        return connections.maintenance().call(pruner::prune);
    }
}

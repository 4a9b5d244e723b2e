package dev.observer.internal.mysql.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.mysql.catalog.NonTransactionalTables;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.server.Connections;
import dev.observer.internal.server.Upkeep;
import dev.observer.internal.support.ConfigurationException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps claims and the log in order, and watches the server's settings. */
public final class MysqlUpkeep implements Upkeep {

    private final Connections<MysqlConnection> connections;
    private final OwnClaims claims;
    private final Pruner pruner;
    private final SqlCall<List<TableName>> observed;
    private final SqlAction requireLogged;
    private final NonTransactionalTables nonTransactional = new NonTransactionalTables();
    private volatile @Nullable String problem;

    /** {@code observed} gives the tables that a gap for this instance names. */
    public MysqlUpkeep(
            OwnTables tables,
            Settings settings,
            Connections<MysqlConnection> connections,
            OwnClaims claims,
            SqlCall<List<TableName>> observed,
            SqlAction requireLogged) {
        this.connections = connections;
        this.claims = claims;
        this.observed = observed;
        this.requireLogged = requireLogged;
        this.pruner = new Pruner(tables, settings.log());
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

    /** The relay makes Observer's database anew if it has gone. */
    @Override
    public void recover() {}

    @Override
    public void renewClaims() throws SQLException {
        connections.maintenance().call(claims::renew);
    }

    @Override
    public List<TableName> checkSchema() throws SQLException {
        try {
            lookAtServer().requireSettings();
            requireLogged.run();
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

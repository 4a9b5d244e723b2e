package dev.observer.internal.mysql.stream;

import dev.observer.internal.config.MysqlSettings;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.binlog.BinlogConnection;
import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.binlog.BinlogStream;
import dev.observer.internal.mysql.binlog.LogCoverage;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.driver.Endpoint;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.Checkpoint;
import dev.observer.internal.mysql.log.Claims;
import dev.observer.internal.mysql.log.Markers;
import dev.observer.internal.mysql.log.MysqlInstaller;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Refusals;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** Gets at the server's binary log, with the stream's own login if it has one. */
public final class BinlogSource {

    private static final int TABLE_DENIED = 1142;
    private static final int ACCESS_DENIED = 1045;
    private static final int NEEDS_PRIVILEGE = 1227;

    private final OwnTables own;
    private final StreamAddress address;
    private final Markers markers;

    /** A connection does not outlast the server's start, so neither does what is kept for it. */
    private final Map<Connection, LogCoverage.Filter> filters = Collections.synchronizedMap(new WeakHashMap<>());

    public BinlogSource(OwnTables own, MysqlConnector connector, Markers markers, MysqlSettings settings) {
        this.own = own;
        this.address = new StreamAddress(connector.driver(), settings);
        this.markers = markers;
    }

    /** That of the server which this connection has reached. */
    Endpoint endpoint(Connection connection) throws SQLException {
        return address.beside(connection);
    }

    /** Throws a {@link ConfigurationException} with every setting and grant that keeps the log from being read or stored. */
    public void verify(Connection connection) throws SQLException {
        Server server = Server.of(connection);
        Refusals.checkAll(
                server::requireSettings, () -> verifyStream(connection, server), () -> verifyOwnDatabase(connection));
    }

    /** Changes nothing: the installer runs only where it is sure to be denied, and then says what to grant. */
    private void verifyOwnDatabase(Connection connection) throws SQLException {
        try {
            Fragment.of("SELECT 1 FROM ", MysqlSyntax.quote(own.schema()), ".meta")
                    .query(connection, row -> true);
        } catch (SQLException failure) {
            if (failure.getErrorCode() == TABLE_DENIED) {
                new MysqlInstaller(own).migrate(connection);
            }
        }
    }

    private void verifyStream(Connection connection, Server server) throws SQLException {
        Endpoint endpoint = endpoint(connection);
        String account = "";
        try (BinlogConnection binlog = new BinlogConnection()) {
            binlog.logIn(endpoint);
            account =
                    MysqlInstaller.account(binlog.query("SELECT current_user()").get(0));
            LogCoverage coverage = new LogCoverage(server, LogCoverage.Filter.of(binlog, server), List.of());
            Refusals.checkAll(
                    () -> requireLogged(coverage, own.naming().defaultSchema()),
                    () -> requireLogged(coverage, own.schema()));
            // Only asking for the log shows whether the login may.
            new BinlogStream(binlog, server, BinlogStream.end(binlog, server)).next();
        } catch (IOException failure) {
            int code = BinlogConnection.errorCode(failure);
            if (account.isEmpty()) {
                throw StreamAddress.refused(endpoint, failure);
            }
            if (code == NEEDS_PRIVILEGE || code == ACCESS_DENIED) {
                throw new ConfigurationException(
                        "The login " + account + " may not read the binary log.",
                        "Have an administrator run:\n  GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + account
                                + ";\nThat shows the changes of every database, so observer.mysql.replication.username can name another login for it.",
                        failure);
            }
            throw failed(failure);
        }
    }

    private static void requireLogged(LogCoverage coverage, String database) {
        if (coverage.leavesOut(database)) {
            throw coverage.refusal(database);
        }
    }

    /** Throws a {@link ConfigurationException} if the log lacks the changes of a table that this selection observes. */
    public void requireLogged(Connection connection, Selection selection) throws SQLException {
        LogCoverage coverage = coverage(connection, Server.of(connection));
        for (String database : MysqlCatalog.schemas(connection)) {
            if (coverage.leavesOut(database)
                    && Claims.wantsSchema(selection, database, own.naming())
                    && !own.isObservers(connection, database)
                    && MysqlCatalog.creationTimes(connection, database).keySet().stream()
                            .anyMatch(table -> selection.observes(table, own.naming()))) {
                throw coverage.refusal(database);
            }
        }
    }

    /** It asks as the stream's login where the application's may lack the privilege. */
    LogCoverage coverage(Connection connection, Server server) throws SQLException {
        boolean unlogged = !server.logsReplicatedChanges();
        List<LogCoverage.Channel> channels =
                unlogged && server.isMariadb() ? LogCoverage.channelsOfMariadb(connection) : List.of();
        LogCoverage.Filter filter = filters.get(connection);
        if (filter != null && (!unlogged || server.isMariadb())) {
            return new LogCoverage(server, filter, channels);
        }
        try (BinlogConnection binlog = new BinlogConnection()) {
            binlog.logIn(endpoint(connection));
            LogCoverage coverage = new LogCoverage(
                    server,
                    LogCoverage.Filter.of(binlog, server),
                    unlogged && !server.isMariadb() ? LogCoverage.channelsOfMysql(binlog) : channels);
            binlog.quit();
            filters.put(connection, coverage.filter());
            return coverage;
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    long commitMarker() throws SQLException {
        return markers.commit();
    }

    /** Where the log ends now. The marker comes second, since its commit waits until all before it has its GTID. */
    Checkpoint end(Endpoint endpoint, Server server) throws SQLException {
        try (BinlogConnection binlog = new BinlogConnection()) {
            binlog.logIn(endpoint);
            BinlogPosition end = BinlogStream.end(binlog, server);
            long marker = markers.commit();
            BinlogPosition withGtids = end.with(BinlogStream.gtids(binlog, server));
            binlog.quit();
            return new Checkpoint(withGtids, marker, Map.of());
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    static SQLException failed(IOException failure) {
        return new SQLException("Could not read the binary log: " + failure, "08006", failure);
    }
}

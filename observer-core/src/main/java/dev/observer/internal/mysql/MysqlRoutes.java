package dev.observer.internal.mysql;

import dev.observer.internal.dialect.Route;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.MysqlInstaller;
import dev.observer.internal.mysql.log.OwnTables;
import java.sql.Connection;
import java.sql.SQLException;

/** Tells the observed server and its replicas from other servers. */
record MysqlRoutes(OwnTables tables, String server) {

    // MariaDB has no server_uuid, and its server_id is 1 unless it is set.
    static String serverOf(Connection connection) throws SQLException {
        return Fragment.of("SELECT @@hostname, @@port, @@server_id, @@datadir")
                .query(
                        connection,
                        row -> String.join(" ", row.getString(1), row.getString(2), row.getString(3), row.getString(4)))
                .get(0);
    }

    Route of(Connection connection, ChangeLog log) throws SQLException {
        if (!new MysqlDialect().recognises(connection.getMetaData())) {
            return Route.OTHER_DATABASE;
        }
        if (Server.isReadOnly(connection)) {
            return Route.OBSERVED;
        }
        if (!serverOf(connection).equals(server) && !hasLog(connection, log)) {
            return Route.OTHER_DATABASE;
        }
        return MysqlQueries.currentDatabase(connection).equals(tables.naming().defaultSchema())
                ? Route.OBSERVED
                : Route.OTHER_SCHEMA;
    }

    /** As a replica has that can be written to, or another member of a cluster. */
    private boolean hasLog(Connection connection, ChangeLog log) throws SQLException {
        return new MysqlInstaller(tables).isInstalled(connection)
                && tables.sql("SELECT identity FROM @.meta")
                        .query(connection, row -> row.getString(1))
                        .contains(log.identity());
    }
}

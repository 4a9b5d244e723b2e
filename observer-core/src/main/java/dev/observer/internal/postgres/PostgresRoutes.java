package dev.observer.internal.postgres;

import dev.observer.internal.dialect.Route;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.postgres.driver.Login;
import dev.observer.internal.postgres.driver.Queries;
import java.sql.Connection;
import java.sql.SQLException;

/** Tells the observed database and its standbys from other databases. */
final class PostgresRoutes {

    private PostgresRoutes() {}

    static Route of(Connection connection, String prefix, Login observed, ChangeLog log) throws SQLException {
        boolean same = new PostgresDialect().recognises(connection.getMetaData())
                && Queries.on(connection, prefix, queries -> isSame(queries, prefix, observed, log));
        return same ? Route.OBSERVED : Route.OTHER_DATABASE;
    }

    private static boolean isSame(Queries queries, String prefix, Login observed, ChangeLog log) throws SQLException {
        Login login = Login.of(queries);
        if (login.database().equals(observed.database())
                || queries.one("SELECT pg_is_in_recovery()", row -> row.getBoolean(1))) {
            return true;
        }
        // After a restart or a failover only the log's identity tells. A copy from a template has that too, but not the
        // name.
        return login.databaseName().equals(observed.databaseName())
                && !queries.query(
                                "SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = 'meta'",
                                row -> true,
                                prefix)
                        .isEmpty()
                && queries.one("SELECT identity FROM @schema@.meta", row -> row.getString(1))
                        .equals(log.identity());
    }
}

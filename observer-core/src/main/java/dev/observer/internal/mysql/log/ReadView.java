package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.mysql.driver.MysqlConnector;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A transaction that sees the database as of some place between two markers. With the last image of each row that the log has
 * since the first laid over it, it gives a table as of any place after the second. It takes no lock.
 */
public record ReadView(Connection connection, long first, long second) {

    /** The connection's isolation level must be REPEATABLE READ, and the markers must have another. An earlier view on it ends. */
    public static ReadView open(Connection connection, Markers markers) throws SQLException {
        return open(connection, markers, List.of());
    }

    /** DDL on the {@code pinned} tables, which are given as SQL, comes before the second marker or waits until the view ends. */
    static ReadView open(Connection connection, Markers markers, List<String> pinned) throws SQLException {
        long first = markers.commit();
        begin(connection, pinned);
        return new ReadView(connection, first, markers.commit());
    }

    static void begin(Connection connection, List<String> pinned) throws SQLException {
        MysqlConnector.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        for (String table : pinned) {
            MysqlConnector.execute(connection, "SELECT 1 FROM " + table + " LIMIT 0");
        }
    }

    /** A transaction keeps DDL away from the tables that it has read, until it goes back to a savepoint from before. MariaDB does even then. */
    public <T> T readAndRelease(SqlFunction<Connection, T> work) throws SQLException {
        MysqlConnector.execute(connection, "SAVEPOINT unlocked");
        return Cleanup.always(
                () -> work.apply(connection),
                () -> MysqlConnector.execute(connection, "ROLLBACK TO SAVEPOINT unlocked"));
    }
}

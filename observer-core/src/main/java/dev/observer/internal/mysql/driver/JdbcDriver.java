package dev.observer.internal.mysql.driver;

import dev.observer.internal.jdbc.SqlCall;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.springframework.util.ClassUtils;

/** What JDBC does not tell of a connection, and each driver does in its own way. */
public interface JdbcDriver {

    /** The driver under any wrappers. */
    static JdbcDriver of(Connection connection) throws SQLException {
        if (wraps(connection, "com.mysql.cj.jdbc.JdbcConnection")) {
            return new ConnectorJ();
        }
        if (wraps(connection, "org.mariadb.jdbc.Connection")) {
            return new MariadbDriver();
        }
        throw new SQLException(
                "its connections unwrap neither to MySQL Connector/J's nor to those of MariaDB Connector/J 3");
    }

    private static boolean wraps(Connection connection, String type) throws SQLException {
        ClassLoader classes = JdbcDriver.class.getClassLoader();
        return ClassUtils.isPresent(type, classes)
                && connection.isWrapperFor(ClassUtils.resolveClassName(type, classes));
    }

    /**
     * For each host of this connection's URL that is not marked as a replica, what makes connections to it outside any pool,
     * with the same login. They never move to another host, where they would lack their session's settings and locks.
     */
    List<SqlCall<Connection>> copiers(Connection connection) throws SQLException;

    /** Of a URL's hosts, it has the one in use. */
    Endpoint endpoint(Connection connection) throws SQLException;

    /** Those that a URL names. None if it is not one of this driver's. A login that it lacks is empty. */
    List<Endpoint> endpoints(String url) throws SQLException;

    /** Whether a transaction is open, or the next write would open one, by the server's last answer. An error says nothing, so after one this may be wrong. */
    boolean isInTransaction(Connection connection) throws SQLException;

    /** Whether the server's last answer told of warnings. */
    boolean hasWarnings(Connection connection) throws SQLException;

    /** The fetch size with which it holds only a few rows at a time. */
    int streamingFetchSize();

    DriverZone zone(Connection connection) throws SQLException;
}

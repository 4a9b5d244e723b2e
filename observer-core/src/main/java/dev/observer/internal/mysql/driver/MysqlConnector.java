package dev.observer.internal.mysql.driver;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlCall;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.support.JdbcUtils;

/** Makes connections outside the pool, each a copy of one that the pool has made. */
public final class MysqlConnector {

    static final int TIMEOUT_MILLIS = 15_000;

    private static final int ACCESS_DENIED = 1045;

    // The drivers escape values by NO_BACKSLASH_ESCAPES as they found it, so that mode stays. ANSI_QUOTES and
    // PIPES_AS_CONCAT let the SQL that all databases share run here. The limits are meant for the application's
    // queries.
    private static final String SESSION = """
            SET SESSION sql_mode = concat(if(locate('NO_BACKSLASH_ESCAPES', @@sql_mode), 'NO_BACKSLASH_ESCAPES,', ''),
                'ANSI_QUOTES,PIPES_AS_CONCAT,STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'),
              time_zone = '+00:00', lock_wait_timeout = 5, innodb_lock_wait_timeout = 2, sql_safe_updates = 0,
              sql_select_limit = 18446744073709551615, sql_big_selects = 1
              /*!80000 , max_execution_time = 0 */ /*M! , max_statement_time = 0 */""";

    private final DataSource pool;
    private final JdbcDriver driver;
    private volatile List<SqlCall<Connection>> copiers;

    public MysqlConnector(DataSource pool, Connection sample) throws SQLException {
        this.pool = pool;
        this.driver = JdbcDriver.of(sample);
        this.copiers = driver.copiers(sample);
    }

    public JdbcDriver driver() {
        return driver;
    }

    public Connection connect() throws SQLException {
        Connection connection = logIn();
        try {
            connection.setNetworkTimeout(Runnable::run, TIMEOUT_MILLIS);
            connection.setAutoCommit(true);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            execute(connection, SESSION);
            return connection;
        } catch (SQLException failure) {
            JdbcUtils.closeConnection(connection);
            throw failure;
        }
    }

    private Connection logIn() throws SQLException {
        try {
            return toPrimary();
        } catch (SQLException failure) {
            if (failure.getErrorCode() != ACCESS_DENIED) {
                throw failure;
            }
            // The pool may have been given another password since.
            copiers = DataSources.withConnection(pool, driver::copiers);
            return toPrimary();
        }
    }

    /** Hosts are tried in the URL's order even if it balances them, since all instances must stand for election on one server. */
    private Connection toPrimary() throws SQLException {
        List<SqlCall<Connection>> hosts = copiers;
        if (hosts.size() == 1) {
            return hosts.get(0).call();
        }
        SQLException problem = new SQLException("Every host of the JDBC URL is read-only.", "08001");
        for (SqlCall<Connection> host : hosts) {
            Connection connection = null;
            try {
                connection = host.call();
                if (!Server.isReadOnly(connection)) {
                    return connection;
                }
            } catch (SQLException failure) {
                problem = problem.getErrorCode() == ACCESS_DENIED ? problem : failure;
            }
            JdbcUtils.closeConnection(connection);
        }
        throw problem;
    }

    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}

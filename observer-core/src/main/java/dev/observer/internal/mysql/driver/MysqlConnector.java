package dev.observer.internal.mysql.driver;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlCall;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.springframework.jdbc.support.JdbcUtils;

/** Makes connections outside the pool, each a copy of one that the pool has made. */
public final class MysqlConnector {

    static final int TIMEOUT_MILLIS = 15_000;

    private static final int ACCESS_DENIED = 1045;

    // The drivers escape values by NO_BACKSLASH_ESCAPES as they found it, so that mode stays. ANSI_QUOTES and
    // PIPES_AS_CONCAT let the SQL that all databases share run here.
    private static final String SESSION = """
            SET SESSION sql_mode = concat(if(locate('NO_BACKSLASH_ESCAPES', @@sql_mode), 'NO_BACKSLASH_ESCAPES,', ''),
                'ANSI_QUOTES,PIPES_AS_CONCAT,STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'),
              time_zone = '+00:00', lock_wait_timeout = 5, innodb_lock_wait_timeout = 2, sql_safe_updates = 0,
              sql_select_limit = 18446744073709551615""";

    private final DataSource pool;
    private final JdbcDriver driver;
    private volatile SqlCall<Connection> copier;

    public MysqlConnector(DataSource pool, Connection sample) throws SQLException {
        this.pool = pool;
        this.driver = JdbcDriver.of(sample);
        this.copier = driver.copier(sample);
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
            return copier.call();
        } catch (SQLException failure) {
            if (failure.getErrorCode() != ACCESS_DENIED) {
                throw failure;
            }
            // The pool may have been given another password since.
            copier = DataSources.withConnection(pool, driver::copier);
            return copier.call();
        }
    }

    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}

package dev.observer.internal.durable.listener;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.transaction.support.TransactionTemplate;

/** Makes sure that a DataSource's connections join JTA's transactions. Neither a pool nor a transaction manager tells. */
final class Enlistment {
    private static final int VALIDATION_SECONDS = 5;

    private final TransactionTemplate template;
    private final DataSource dataSource;
    private final String user;
    private volatile boolean confirmed;

    Enlistment(TransactionTemplate template, DataSource dataSource, String user) {
        this.template = template;
        this.dataSource = dataSource;
        this.user = user;
    }

    /** @throws ConfigurationException if they do not */
    void require() {
        if (confirmed) {
            return;
        }
        Boolean enlisted = template.execute(status -> {
            status.setRollbackOnly();
            try {
                return DataSources.withConnection(dataSource, connection -> {
                    requireXa(connection);
                    return refusesToCommit(connection);
                });
            } catch (SQLException failure) {
                throw new UncategorizedSQLException("Joining a JTA transaction", null, failure);
            }
        });
        if (!Boolean.TRUE.equals(enlisted)) {
            throw new ConfigurationException(
                    user
                            + " runs in a transaction, but its DataSource does not join those of the JtaTransactionManager,"
                            + " so its writes could be committed twice or not at all.",
                    "Use the JTA provider's XA pool, or define a JdbcTransactionManager for that DataSource.");
        }
        confirmed = true;
    }

    /** A pool can enlist SQLite without XA, but then commits past the wrapper, and every change is a gap. */
    private void requireXa(Connection connection) throws SQLException {
        if (connection.getMetaData().getDatabaseProductName().equals("SQLite")) {
            throw new ConfigurationException(
                    user + " runs in a transaction, but SQLite cannot be observed in those of a JtaTransactionManager.",
                    "Give it a plain pool and a JdbcTransactionManager.");
        }
    }

    /** JDBC forbids a commit on a connection that is in a distributed transaction. */
    private static boolean refusesToCommit(Connection connection) throws SQLException {
        // Some pools enlist a connection only when it is used.
        try (Statement statement = connection.createStatement()) {
            statement.execute("SELECT 1");
        }
        boolean autoCommit = connection.getAutoCommit();
        try {
            connection.setAutoCommit(false);
            connection.commit();
        } catch (SQLException refusal) {
            if (!connection.isValid(VALIDATION_SECONDS)) {
                throw refusal;
            }
            return true;
        }
        connection.setAutoCommit(autoCommit);
        return false;
    }
}

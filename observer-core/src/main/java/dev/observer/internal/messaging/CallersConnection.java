package dev.observer.internal.messaging;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.store.StoreSql;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs statements on a table of messages, in the caller's transaction if there is one. */
final class CallersConnection {
    private final JdbcTemplate jdbc;
    private final DataSource dataSource;
    private final MessageTables tables;

    CallersConnection(DataSource dataSource, MessageTables tables) {
        this.jdbc = new JdbcTemplate(dataSource);
        this.dataSource = dataSource;
        this.tables = tables;
    }

    public interface Work<T> {
        T run(Connection connection, String table) throws SQLException;
    }

    /** For use within some work, when the database is known. */
    StoreSql sql() {
        return tables.sql();
    }

    <T> T read(MessageTable table, Work<T> work) {
        return requireNonNull(
                jdbc.execute((Connection connection) -> work.run(connection, tables.name(connection, table))));
    }

    <T> T write(MessageTable table, Work<T> work) {
        return read(table, (connection, name) -> {
            T result = work.run(connection, name);
            // A pool that does not auto-commit would roll the message back when the connection returns.
            if (!connection.getAutoCommit()
                    && !TransactionSynchronizationManager.isActualTransactionActive()
                    && !DataSourceUtils.isConnectionTransactional(connection, dataSource)) {
                connection.commit();
            }
            return result;
        });
    }
}

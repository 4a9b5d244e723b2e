package dev.observer.internal.mysql.driver;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.server.ManagedConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** A connection that leaves its server after any failure but a lock conflict. */
public final class MysqlConnection extends ManagedConnection<Connection> {

    private static final int DEADLOCK = 1213;
    private static final int LOCK_WAIT_TIMEOUT = 1205;

    private final MysqlConnector connector;

    public MysqlConnection(MysqlConnector connector) {
        this.connector = connector;
    }

    public MysqlConnector connector() {
        return connector;
    }

    @Override
    protected Connection connect() throws SQLException {
        return connector.connect();
    }

    @Override
    protected <T> T run(SqlFunction<Connection, T> work) throws SQLException {
        return work.apply(connection());
    }

    // After a failover this server may be a replica, and a new connection would find the primary.
    @Override
    protected boolean isSpoiledBy(Exception failure) {
        return failure instanceof SQLException refusal && !isLockConflict(refusal);
    }

    /** The server counts waits for locks in whole seconds, so the session's own short limit stays. */
    @Override
    public <T> T inTransaction(Duration lockTimeout, SqlFunction<Connection, T> work) throws SQLException {
        return call(connection -> {
            MysqlConnector.execute(connection, "SET SESSION wait_timeout = 4");
            return Cleanup.always(() -> DataSources.inTransaction(connection, () -> work.apply(connection)), () -> {
                if (!connection.isClosed()) {
                    MysqlConnector.execute(connection, "SET SESSION wait_timeout = DEFAULT");
                }
            });
        });
    }

    @Override
    public <T> T read(Duration lockTimeout, SqlFunction<Connection, T> work) throws SQLException {
        return call(work);
    }

    @Override
    public boolean isLockConflict(SQLException failure) {
        return failure.getErrorCode() == DEADLOCK || failure.getErrorCode() == LOCK_WAIT_TIMEOUT;
    }
}

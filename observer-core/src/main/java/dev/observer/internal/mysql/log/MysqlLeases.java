package dev.observer.internal.mysql.log;

import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.server.Connections;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Instance;
import dev.observer.internal.state.Leases;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A lease is a row that expires. Taking a consumer over raises its token, which fences off the earlier holder. */
public final class MysqlLeases implements Leases {

    /** Whichever order the server assigns in, both conditions hold or neither does. */
    private static final String LEASE = """
            INSERT INTO @.lease VALUES (?, ?, utc_timestamp(6) + INTERVAL 6 SECOND) ON DUPLICATE KEY UPDATE
              owner = if(expires < utc_timestamp(6), ?, owner),
              expires = if(owner = ?, utc_timestamp(6) + INTERVAL 6 SECOND, expires)""";

    private final OwnTables tables;
    private final Connections<MysqlConnection> connections;
    private final ConsumerTable store;
    private final String owner = Instance.name() + " " + UUID.randomUUID();

    public MysqlLeases(OwnTables tables, Connections<MysqlConnection> connections, ConsumerTable store) {
        this.tables = tables;
        this.connections = connections;
        this.store = store;
    }

    @Override
    public boolean renew(String name) throws SQLException {
        return connections.leases().call(connection -> renew(connection, name));
    }

    private boolean renew(Connection connection, String name) throws SQLException {
        tables.sql(LEASE, name, owner, owner, owner).update(connection);
        return !tables.sql("SELECT 1 FROM @.lease WHERE name = ? AND owner = ?", name, owner)
                .query(connection, row -> true)
                .isEmpty();
    }

    @Override
    public @Nullable ConsumerRecord takeOver(String name) throws SQLException {
        return connections
                .state()
                .inTransaction(connection -> {
                    // The lease's row comes last, so that its renewal does not wait while the consumer's is locked.
                    boolean held = store.fence(connection, name) && renew(connection, name);
                    if (!held) {
                        connection.rollback();
                    }
                    return Optional.ofNullable(held ? store.find(connection, name) : null);
                })
                .orElse(null);
    }

    @Override
    public void release(String name) throws SQLException {
        connections.leases().call(tables.sql("DELETE FROM @.lease WHERE name = ? AND owner = ?", name, owner)::update);
    }

    @Override
    public Map<String, String> holders(Collection<String> names) throws SQLException {
        return connections
                .leases()
                .call(connection -> tables.sql(
                                "SELECT name, substring_index(owner, ' ', 1) FROM @.lease WHERE expires >= utc_timestamp(6)")
                        .query(connection, row -> Map.entry(row.getString(1), row.getString(2))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}

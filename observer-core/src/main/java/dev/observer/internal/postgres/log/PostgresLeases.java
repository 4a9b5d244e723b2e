package dev.observer.internal.postgres.log;

import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.server.Connections;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Leases;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A lease is a row that expires. Taking a consumer over raises its token, which fences off the earlier holder. */
public final class PostgresLeases implements Leases {

    private static final String BRIEFLY = "SET LOCAL lock_timeout = 500; ";
    private static final String LEASE = """
            INSERT INTO @schema@.lease AS l VALUES (?, ?, clock_timestamp() + interval '6 seconds')
            ON CONFLICT (name) DO UPDATE SET owner = excluded.owner, until = excluded.until
            WHERE l.owner = excluded.owner OR l.until < clock_timestamp() RETURNING name""";

    private final Connections<PostgresConnection> connections;
    private final Timeline timeline;
    private final ConsumerTable store;

    public PostgresLeases(Connections<PostgresConnection> connections, Timeline timeline, ConsumerTable store) {
        this.connections = connections;
        this.timeline = timeline;
        this.store = store;
    }

    @Override
    public boolean renew(String name) throws SQLException {
        // Who held a lease at a failover says whether commits were lost. That must be noted before the lease moves.
        connections.leases().call(timeline::check);
        return connections
                .leases()
                .call(queries -> !queries.write(
                                BRIEFLY + "SET LOCAL synchronous_commit = off; " + LEASE,
                                row -> true,
                                name,
                                timeline.instance())
                        .isEmpty());
    }

    @Override
    public @Nullable ConsumerRecord takeOver(String name) throws SQLException {
        return connections
                .state()
                .call(queries -> queries.inTransaction(Duration.ofMillis(500), connection -> {
                    // The lease's row comes last, so that its renewal does not wait while the consumer's is locked.
                    boolean held = store.fence(connection, name)
                            && !queries.query(LEASE, row -> true, name, timeline.instance())
                                    .isEmpty();
                    if (!held) {
                        connection.rollback();
                    }
                    return Optional.ofNullable(held ? store.find(connection, name) : null);
                }))
                .orElse(null);
    }

    @Override
    public void release(String name) throws SQLException {
        connections
                .leases()
                .call(queries -> queries.write(
                        BRIEFLY + "DELETE FROM @schema@.lease WHERE name = ? AND owner = ?",
                        row -> true,
                        name,
                        timeline.instance()));
    }

    @Override
    public Map<String, String> holders(Collection<String> names) throws SQLException {
        // An owner is the instance's name and a UUID; of an earlier release, the UUID alone.
        return connections
                .leases()
                .call(queries -> queries.query(
                        "SELECT name, split_part(owner, ' ', 1) FROM @schema@.lease WHERE until >= clock_timestamp()",
                        row -> Map.entry(row.getString(1), row.getString(2))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}

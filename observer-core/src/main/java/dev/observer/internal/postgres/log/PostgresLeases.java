package dev.observer.internal.postgres.log;

import dev.observer.internal.postgres.driver.DedicatedConnection;
import dev.observer.internal.store.ConsumerRecord;
import dev.observer.internal.store.ConsumerStore;
import dev.observer.internal.store.Leases;
import java.sql.SQLException;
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

    private final DedicatedConnection dedicated;
    private final Timeline timeline;
    private final ConsumerStore store;

    public PostgresLeases(DedicatedConnection dedicated, Timeline timeline, ConsumerStore store) {
        this.dedicated = dedicated;
        this.timeline = timeline;
        this.store = store;
    }

    @Override
    public boolean renew(String name) throws SQLException {
        // Who held a lease at a failover says whether commits were lost. That must be noted before the lease moves.
        dedicated.call(timeline::check);
        return dedicated.call(queries -> !queries.write(
                        BRIEFLY + "SET LOCAL synchronous_commit = off; " + LEASE,
                        row -> true,
                        name,
                        timeline.instance())
                .isEmpty());
    }

    @Override
    public @Nullable ConsumerRecord takeOver(String name) throws SQLException {
        return dedicated
                .call(queries -> queries.inTransaction(connection -> {
                    boolean held = !queries.query(BRIEFLY + LEASE, row -> true, name, timeline.instance())
                                    .isEmpty()
                            && store.fence(connection, name);
                    return Optional.ofNullable(held ? store.find(connection, name) : null);
                }))
                .orElse(null);
    }

    @Override
    public void release(String name) throws SQLException {
        dedicated.call(queries -> queries.write(
                "DELETE FROM @schema@.lease WHERE name = ? AND owner = ?", row -> true, name, timeline.instance()));
    }

    @Override
    public Map<String, String> holders(Collection<String> names) throws SQLException {
        // An owner is the instance's name and a UUID; of an earlier release, the UUID alone.
        return dedicated
                .call(queries -> queries.query(
                        "SELECT name, split_part(owner, ' ', 1) FROM @schema@.lease WHERE until >= clock_timestamp()",
                        row -> Map.entry(row.getString(1), row.getString(2))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}

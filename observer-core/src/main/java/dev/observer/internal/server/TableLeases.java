package dev.observer.internal.server;

import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Instance;
import dev.observer.internal.state.Leases;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A lease is a row that expires. Taking a consumer over raises its token, which fences off the earlier holder. */
public final class TableLeases<S> implements Leases {

    private static final Duration LOCK_TIMEOUT = Duration.ofMillis(500);

    private final Connections<? extends ManagedConnection<S>> connections;
    private final LeaseSql<S> sql;
    private final ConsumerTable consumers;

    public TableLeases(
            Connections<? extends ManagedConnection<S>> connections, LeaseSql<S> sql, ConsumerTable consumers) {
        this.connections = connections;
        this.sql = sql;
        this.consumers = consumers;
    }

    /** What a lease's row calls its owner. The process's name is not enough, since a process may hold several instances. */
    public static String newOwner() {
        return Instance.name() + " " + UUID.randomUUID();
    }

    @Override
    public boolean renew(String name) throws SQLException {
        return !renewAll(List.of(name)).isEmpty();
    }

    @Override
    public Set<String> renewAll(List<String> names) throws SQLException {
        // Instances lock the rows in one order, and so cannot deadlock.
        List<String> sorted = names.stream().sorted().toList();
        return Set.copyOf(connections.leases().call(session -> sql.renew(session, sorted)));
    }

    @Override
    public @Nullable ConsumerRecord takeOver(String name) throws SQLException {
        return connections
                .state()
                .inTransaction(LOCK_TIMEOUT, connection -> {
                    // The lease's row comes last, so that its renewal does not wait while the consumer's is locked.
                    boolean held = consumers.fence(connection, name) && sql.take(connection, name);
                    if (!held) {
                        connection.rollback();
                    }
                    return Optional.ofNullable(held ? consumers.find(connection, name) : null);
                })
                .orElse(null);
    }

    @Override
    public void release(String name) throws SQLException {
        connections.leases().call(session -> {
            sql.release(session, name);
            return true;
        });
    }

    @Override
    public Map<String, String> holders(Collection<String> names) throws SQLException {
        return connections.leases().call(sql::held).stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, lease -> lease.getValue().split(" ", 2)[0]));
    }
}

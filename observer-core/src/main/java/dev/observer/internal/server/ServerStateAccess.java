package dev.observer.internal.server;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.state.InboxStore;
import dev.observer.internal.state.OwnSchema;
import dev.observer.internal.state.StateAccess;
import dev.observer.internal.state.StoreSql;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Observer's own tables on a server, through one connection outside the pool. */
public final class ServerStateAccess implements StateAccess {

    /** All consumers share the connection, so one that meets a lock steps aside and tries again. */
    private static final Duration TURN = Duration.ofMillis(50);

    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    /** A server that cannot wait as briefly as a turn may use up the whole timeout in one attempt. */
    private static final int LEAST_ATTEMPTS_TO_WRITE = 3;

    private final ManagedConnection<?> connection;
    private final OwnSchema schema;
    private final InboxStore inbox;
    private final ConsumerClaims claims;
    private final LogPosition origin;

    /** A new consumer starts at {@code origin}: where this instance found the log. */
    public ServerStateAccess(
            ManagedConnection<?> connection,
            OwnSchema schema,
            InboxStore inbox,
            ConsumerClaims claims,
            LogPosition origin) {
        this.connection = connection;
        this.schema = schema;
        this.inbox = inbox;
        this.claims = claims;
        this.origin = origin;
    }

    @Override
    public String table(String name) {
        return schema.table(name);
    }

    @Override
    public String table(MessageTable table) {
        return schema.table(table);
    }

    @Override
    public StoreSql sql() {
        return schema.sql();
    }

    @Override
    public Fragment longestRetention() {
        return schema.longestRetention();
    }

    @Override
    public InboxStore inbox() {
        return inbox;
    }

    @Override
    public <T> T read(SqlFunction<Connection, T> work) throws SQLException {
        return retrying(1, () -> connection.read(TURN, work));
    }

    @Override
    public <T> T write(SqlFunction<Connection, T> work) throws SQLException {
        return write(TURN, work);
    }

    private <T> T write(Duration lockTimeout, SqlFunction<Connection, T> work) throws SQLException {
        return retrying(LEAST_ATTEMPTS_TO_WRITE, () -> connection.inTransaction(lockTimeout, work));
    }

    @Override
    public void writeLater(String key, SqlFunction<Connection, ?> work) throws SQLException {
        write(work);
    }

    // It stays in the queue for the row's lock, which a busy listener on another instance frees only for moments.
    @Override
    public void register(ConsumerSpec consumer, Registrar work) throws SQLException {
        write(TIMEOUT, transaction -> register(transaction, consumer, work));
    }

    /** The same, within a transaction on another connection. */
    public boolean register(Connection transaction, ConsumerSpec consumer, Registrar work) throws SQLException {
        boolean stored = work.store(transaction, origin);
        if (stored) {
            claims.keep(transaction, consumer);
        }
        return stored;
    }

    // The consumer's row is locked before its lease's, as when it is taken over.
    @Override
    public void unregister(String consumer, SqlFunction<Connection, Boolean> work) throws SQLException {
        write(TIMEOUT, transaction -> {
            boolean removed = work.apply(transaction);
            claims.drop(transaction, consumer);
            Fragment.of("DELETE FROM ", table("lease"), " WHERE name = ", Fragment.value(consumer))
                    .update(transaction);
            return removed;
        });
    }

    private <T> T retrying(int leastAttempts, SqlCall<T> work) throws SQLException {
        Deadline deadline = Deadline.after(TIMEOUT);
        for (int attempt = 1; ; attempt++) {
            try {
                return work.call();
            } catch (SQLException failure) {
                if (!connection.isLockConflict(failure) || (attempt >= leastAttempts && deadline.hasPassed())) {
                    throw failure;
                }
                LockSupport.parkNanos(TURN.toNanos());
            }
        }
    }
}

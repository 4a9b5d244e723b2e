package dev.observer.internal.sqlite.store;

import dev.observer.internal.sqlite.durable.StoredLog;
import dev.observer.internal.sqlite.durable.StoredLogMaintenance;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Leases;
import dev.observer.internal.state.StateAccess;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A lease is a file lock. Its holder keeps it until it has stopped or died, so no fencing token is needed. */
final class SqliteLeases implements Leases {

    private final ConsumerLocks locks;
    private final StateAccess state;
    private final StoredLog storedLog;
    private final StoredLogMaintenance maintenance;

    SqliteLeases(ConsumerLocks locks, StateAccess state, StoredLog storedLog, StoredLogMaintenance maintenance) {
        this.locks = locks;
        this.state = state;
        this.storedLog = storedLog;
        this.maintenance = maintenance;
    }

    @Override
    public boolean renew(String name) throws SQLException {
        return locks.hold(name);
    }

    @Override
    public @Nullable ConsumerRecord takeOver(String name) throws SQLException {
        maintenance.flushDeferred(false);
        return new ConsumerTable(state).find(name);
    }

    /** The cursor is written first, so that the next holder repeats nothing. */
    @Override
    public void release(String name) throws SQLException {
        try {
            Deadline deadline = Deadline.after(Duration.ofSeconds(1));
            while (!maintenance.flushDeferred(true) && storedLog.exists() && !deadline.hasPassed()) {
                LockSupport.parkNanos(10_000_000);
            }
        } finally {
            locks.release(name);
        }
    }

    @Override
    public void abandon(String name) throws SQLException {
        locks.release(name);
    }

    @Override
    public Map<String, String> holders(Collection<String> names) throws SQLException {
        Map<String, String> holders = new HashMap<>();
        for (String name : names) {
            locks.holder(name).ifPresent(holder -> holders.put(name, holder));
        }
        return holders;
    }
}

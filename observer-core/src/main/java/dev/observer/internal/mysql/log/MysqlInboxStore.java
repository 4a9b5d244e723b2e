package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.state.InboxStore;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * InnoDB has an INSERT lock the row that it collides with, until its transaction ends. So a key is looked up first, and only
 * a duplicate that arrives before its original commits takes that lock. The listener never queues for it.
 */
public final class MysqlInboxStore implements InboxStore {
    private static final Log LOG = LogFactory.getLog(MysqlInboxStore.class);
    private static final String UNLESS_LOCKED = " FOR UPDATE SKIP LOCKED";
    private static final Duration TIMEOUT = Duration.ofMillis(500);
    private static final Duration BETWEEN_TRIES = Duration.ofMillis(5);

    private final String table;
    private final MysqlConnection lookups;
    private volatile @Nullable Boolean hasSnapshotIsolation;

    public MysqlInboxStore(String table, MysqlConnection lookups) {
        this.table = table;
        this.lookups = lookups;
    }

    /** In the caller's transaction, a SELECT would fix its snapshot or be too old, and under SERIALIZABLE lock a gap. */
    @Override
    public boolean isKnown(String key) {
        try {
            return lookups.call(own -> finds(own, key, ""));
        } catch (SQLException failure) {
            LOG.debug("Could not look an inbox key up, so its INSERT decides.", failure);
            return false;
        }
    }

    /** Snapshot isolation would roll the whole transaction back for colliding with a row that it cannot see. */
    @Override
    public boolean insert(Connection callers, Fragment insert) throws SQLException {
        String settings = hasSnapshotIsolation(callers) ? "SET STATEMENT innodb_snapshot_isolation = OFF FOR " : "";
        return Fragment.of(settings, new MysqlStoreSql().orIgnore(insert, "key"))
                        .update(callers)
                > 0;
    }

    private boolean hasSnapshotIsolation(Connection connection) throws SQLException {
        Boolean known = hasSnapshotIsolation;
        if (known == null) {
            known = !Fragment.of("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")
                    .query(connection, row -> true)
                    .isEmpty();
            hasSnapshotIsolation = known;
        }
        return known;
    }

    @Override
    public boolean isLocked(String key) throws SQLException {
        return !lookups.call(own -> finds(own, key, UNLESS_LOCKED));
    }

    /** It polls, since a wait could close a deadlock for which the server would roll the duplicate's transaction back. */
    @Override
    public boolean complete(Connection listeners, String key, Fragment update) throws SQLException {
        for (Deadline deadline = Deadline.after(TIMEOUT); !finds(listeners, key, UNLESS_LOCKED); ) {
            if (deadline.hasPassed()) {
                return false;
            }
            LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
        }
        return update.update(listeners) > 0;
    }

    // The other indexes hold the key too, but not the row's lock.
    private boolean finds(Connection connection, String key, String locking) throws SQLException {
        return !Fragment.of(
                        "SELECT 1 FROM ", table, " FORCE INDEX (PRIMARY) WHERE `key` = ", Fragment.value(key), locking)
                .query(connection, row -> true)
                .isEmpty();
    }
}

package dev.observer.internal.sqlite.store;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.sqlite.durable.LogConnection;
import dev.observer.internal.state.InboxStore;
import dev.observer.internal.state.StoreSql;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** An INSERT needs the write lock, which a listener holds throughout its call. So a key is looked up first. */
record SqliteInboxStore(String table, LogConnection connection) implements InboxStore {
    private static final Log LOG = LogFactory.getLog(SqliteInboxStore.class);

    /** In the caller's transaction, a SELECT would pin a snapshot, and the INSERT could then fail with BUSY. */
    @Override
    public boolean isKnown(String key) {
        try {
            return connection.finds(Fragment.of("SELECT 1 FROM ", table, " WHERE key = ", Fragment.value(key)));
        } catch (SQLException failure) {
            LOG.debug("Could not look an inbox key up, so its INSERT decides.", failure);
            return false;
        }
    }

    @Override
    public boolean insert(Connection callers, Fragment insert) throws SQLException {
        return StoreSql.STANDARD.orIgnore(insert, "key").update(callers) > 0;
    }
}

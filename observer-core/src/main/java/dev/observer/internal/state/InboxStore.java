package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * The statements on the inbox whose locks or plans differ between databases. A duplicate and the listener of its message
 * may both hold locks of the application's, so neither may wait for the other.
 */
public interface InboxStore {

    /**
     * Looks for a committed key outside the caller's transaction, where {@link #insert} would lock or wait. It is false
     * whenever it cannot tell at once.
     */
    default boolean isKnown(String key) {
        return false;
    }

    /** Runs a message's INSERT on the caller's connection. False if its key is taken, which leaves the transaction intact. */
    boolean insert(Connection callers, Fragment insert) throws SQLException;

    /** Runs a query within {@link StateAccess#read} that takes the first few messages in the order of an index. */
    default <T> List<T> selectFirst(Connection own, Fragment query, SqlFunction<ResultSet, T> row) throws SQLException {
        return query.query(own, row);
    }

    /** Whether a duplicate's transaction has locked the message, so that it could not be completed now. */
    default boolean isLocked(String key) throws SQLException {
        return false;
    }

    /** Runs a query for one key, in the listener's transaction. */
    default <T> List<T> select(Connection listeners, Fragment query, SqlFunction<ResultSet, T> row)
            throws SQLException {
        return query.query(listeners, row);
    }

    /** Runs the UPDATE that completes a message, in the listener's transaction. False if the row is locked or does not match. */
    default boolean complete(Connection listeners, String key, Fragment update) throws SQLException {
        return update.update(listeners) > 0;
    }
}

package dev.observer.internal.server;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * A server's statements on the table of leases, on behalf of this instance. Expiry is by the server's clock.
 *
 * @param <S> what the server's {@link ManagedConnection} runs SQL on
 */
public interface LeaseSql<S> {

    /** Takes or keeps the leases in this order, and commits. Returns those that no other instance has. */
    List<String> renew(S session, List<String> names) throws SQLException;

    /** The same for one, within the caller's transaction. False if another instance has it. */
    boolean take(Connection transaction, String name) throws SQLException;

    /** Deletes the lease if this instance has it, and commits. */
    void release(S session, String name) throws SQLException;

    /** The name and the owner of each lease that has not expired. */
    List<Map.Entry<String, String>> held(S session) throws SQLException;
}

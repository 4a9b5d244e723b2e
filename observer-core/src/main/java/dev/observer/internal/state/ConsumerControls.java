package dev.observer.internal.state;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;

/** What an operator can do to a consumer's row. */
public final class ConsumerControls {

    private static final String NOT_BY_OPERATOR = "coalesce(paused_by, '') <> 'operator'";

    private final StateAccess access;
    private final StateSql sql;
    private final ConsumerTable consumers;

    public ConsumerControls(StateAccess access) {
        this.access = access;
        this.sql = new StateSql(access);
        this.consumers = new ConsumerTable(access);
    }

    /** Has the holder start again, and so look at what an operator has left for it. */
    boolean revise(Connection connection, String name) throws SQLException {
        return consumers.set(connection, name, "revision = revision + 1");
    }

    /** A gap that has paused it already stays in the reason. False if an operator has paused it already. */
    public boolean pause(String name) throws SQLException {
        // MySQL assigns from left to right, so the reason comes before what it depends on.
        return access.write(sql.of("""
                UPDATE @consumer SET revision = revision + 1, state = 'PAUSED',
                    reason = ? || CASE WHEN paused_by IS NULL THEN '' ELSE coalesce(', and ' || reason, '') END,
                    paused_by = 'operator'
                WHERE name = ? AND\s""" + NOT_BY_OPERATOR, "an operator has paused it", name)::update) > 0;
    }

    /** Ends any pause, or else clears the warning. False if there was neither. */
    public boolean resume(String name) throws SQLException {
        return access.write(connection ->
                activate(connection, name, "state = 'PAUSED'") || clearWarning(connection, name, "1 = 1"));
    }

    /** As {@link #retry}, but it clears the warning of a consumer that has nothing to try again. */
    boolean retryOrClearWarning(Connection connection, String name) throws SQLException {
        return clearWarning(
                        connection,
                        name,
                        "state = 'ACTIVE' AND NOT EXISTS (SELECT 1 FROM @dead_letter WHERE consumer = name)")
                || retry(connection, name);
    }

    private boolean clearWarning(Connection connection, String name, String condition) throws SQLException {
        return sql.of(
                                "UPDATE @consumer SET revision = revision + 1, warning = NULL WHERE name = ? AND warning IS NOT NULL AND "
                                        + condition,
                                name)
                        .update(connection)
                > 0;
    }

    /** Ends a back-off, and any pause but an operator's. */
    boolean retry(Connection connection, String name) throws SQLException {
        return activate(connection, name, NOT_BY_OPERATOR);
    }

    private boolean activate(Connection connection, String name, String condition) throws SQLException {
        return sql.of(
                                "UPDATE @consumer SET revision = revision + 1, state = 'ACTIVE', reason = NULL, paused_by = NULL WHERE name = ? AND "
                                        + condition,
                                name)
                        .update(connection)
                > 0;
    }

    public boolean resumeAfter(String name, LogPosition position) throws SQLException {
        return access.write(connection -> {
            retry(connection, name);
            new FailureTable(access, name).clear(connection);
            return consumers.set(
                    connection,
                    name,
                    "token = token + 1, warning = NULL, gaps_told = NULL, snapshot_due = 0, seen = '', backfill = NULL, epoch = ?, tx = ?, ordinal = ?",
                    position.epoch(),
                    position.transaction(),
                    position.ordinal());
        });
    }

    public boolean resumeWithSnapshot(String name) throws SQLException {
        return access.write(connection -> {
            retry(connection, name);
            return consumers.set(connection, name, "token = token + 1, warning = NULL, snapshot_due = takes_snapshots");
        });
    }

    /** Has these tables sent again. The holder's saves leave the request alone until it has read it. */
    public boolean requestSnapshot(String name, Collection<TableName> tables) throws SQLException {
        return access.write(connection -> consumers.set(
                connection,
                name,
                "revision = revision + 1, requested = coalesce(requested || ', ', '') || ?",
                StaleTables.encode(tables)));
    }

    /** With all that is stored for it. */
    public void remove(String name) throws SQLException {
        access.unregister(name, connection -> {
            boolean removed =
                    sql.of("DELETE FROM @consumer WHERE name = ?", name).update(connection) > 0;

            new FailureTable(access, name).clear(connection);

            new DeadLetterTable(access, name).clear(connection);
            return removed;
        });
    }
}

package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/** An operator's requests that one consumer be sent the rows of some tables again. */
public final class SnapshotRequestTable {

    private final StateAccess access;
    private final StateSql sql;
    private final String consumer;

    public SnapshotRequestTable(StateAccess access, String consumer) {
        this.access = access;
        this.sql = new StateSql(access);
        this.consumer = consumer;
    }

    /** {@code tables} is a list of quoted names, as a property would give it. */
    public record Request(long id, String tables) {}

    /** False if there is no such consumer. */
    public boolean add(List<TableName> tables) throws SQLException {
        String names = tables.stream()
                .map(table -> SqlText.quote(table.schema(), table.table()))
                .collect(Collectors.joining(", "));
        // No other request has had the new revision.
        return access.write(connection -> new ConsumerTable(access).revise(connection, consumer)
                && sql.of(
                                        "INSERT INTO @snapshot_request (consumer, id, tables) SELECT name, revision, ? FROM @consumer WHERE name = ?",
                                        names,
                                        consumer)
                                .update(connection)
                        > 0);
    }

    public List<Request> all() throws SQLException {
        return access.read(connection -> sql.of("SELECT id, tables FROM @snapshot_request WHERE consumer = ?", consumer)
                .query(connection, row -> new Request(row.getLong(1), row.getString(2))));
    }

    public void forgetLater(List<Request> met) throws SQLException {
        access.writeLater(
                "met " + consumer + " " + met,
                connection -> Fragment.batch(
                        connection,
                        met.stream()
                                .map(request -> sql.of(
                                        "DELETE FROM @snapshot_request WHERE consumer = ? AND id = ?",
                                        consumer,
                                        request.id()))
                                .toList()));
    }

    void clear(Connection connection) throws SQLException {
        sql.of("DELETE FROM @snapshot_request WHERE consumer = ?", consumer).update(connection);
    }
}

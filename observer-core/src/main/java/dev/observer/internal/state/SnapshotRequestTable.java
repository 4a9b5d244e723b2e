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
    private final Statements sql;
    private final String consumer;

    public SnapshotRequestTable(StateAccess access, String consumer) {
        this.access = access;
        this.sql = Statements.on(access);
        this.consumer = consumer;
    }

    /** {@code tables} is a list of quoted names, as a property would give it. */
    public record Request(long id, String tables) {}

    /** False if there is no such consumer. */
    public boolean add(List<TableName> tables) throws SQLException {
        String names = tables.stream()
                .map(table -> SqlText.quote(table.schema(), table.table()))
                .collect(Collectors.joining(", "));
        return access.write(connection -> new ConsumerTable(access).revise(connection, consumer)
                && sql.of(
                                        "INSERT INTO @dead_letter (consumer, epoch, tx, ordinal, body, error, parked_at, due) VALUES (?, 0, ?, 0, ?, ?, ?, 0)",
                                        "resnapshot:" + consumer,
                                        LetterIds.nextTime(),
                                        new byte[1],
                                        names,
                                        System.currentTimeMillis())
                                .update(connection)
                        > 0);
    }

    public List<Request> all() throws SQLException {
        return access.read(connection -> sql.of(
                        "SELECT tx, error FROM @dead_letter WHERE consumer = ?", "resnapshot:" + consumer)
                .query(connection, row -> new Request(row.getLong(1), row.getString(2))));
    }

    public void forgetLater(List<Request> met) throws SQLException {
        access.writeLater(
                "met " + consumer + " " + met,
                connection -> Fragment.batch(
                        connection,
                        met.stream()
                                .map(request -> sql.of(
                                        "DELETE FROM @dead_letter WHERE consumer = ? AND tx = ?",
                                        "resnapshot:" + consumer,
                                        request.id()))
                                .toList()));
    }

    void clear(Connection connection) throws SQLException {
        sql.of("DELETE FROM @dead_letter WHERE consumer = ?", "resnapshot:" + consumer)
                .update(connection);
    }
}

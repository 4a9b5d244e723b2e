package dev.observer.internal.messaging;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.observer.NonRetryableException;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.state.StoreSql;
import dev.observer.messaging.Outbox;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.dao.DataRetrievalFailureException;

/** Writes to the tables {@code outbox} and {@code latest}, on the connection of the caller's transaction. */
final class JdbcOutbox implements Outbox {
    private final CallersConnection jdbc;
    private final MessageFormat format;

    JdbcOutbox(CallersConnection jdbc, MessageFormat format) {
        this.jdbc = jdbc;
        this.format = format;
    }

    @Override
    public void publish(Object message) {
        store(format.write(null, message));
    }

    @Override
    public void publish(String key, Object message) {
        store(format.write(MessageFormat.checked(key), message));
    }

    private void store(Message stored) {
        jdbc.write(
                MessageTable.OUTBOX,
                stored.key(),
                (connection, table) ->
                        jdbc.sql().insertMessage(table, stored.values()).update(connection));
    }

    @Override
    public void publishLatest(String key, Object message) {
        Message stored = format.writeLatest(MessageFormat.checked(key), message);
        jdbc.write(
                MessageTable.LATEST,
                key,
                (connection, table) -> jdbc.sql()
                        .orUpdate(
                                jdbc.sql().insertMessage(table, stored.values()),
                                "key",
                                "id",
                                "type",
                                "body",
                                "trace",
                                "at")
                        .update(connection));
    }

    @Override
    public <T> Optional<T> latest(String key, Class<T> type) {
        Map<String, Class<?>> declared =
                TypeNames.declaredBy(type, "Outbox.latest").distinct().collect(toMap(TypeNames::of, found -> found));
        try {
            return jdbc
                    .read(
                            MessageTable.LATEST,
                            (connection, table) ->
                                    selectLatest(jdbc.sql(), connection, table, MessageFormat.checked(key)))
                    .stream()
                    .filter(message -> declared.containsKey(message.type()))
                    .findFirst()
                    .map(message -> type.cast(format.read(message, requireNonNull(declared.get(message.type())))));
        } catch (NonRetryableException unreadable) {
            throw new DataRetrievalFailureException(unreadable.getMessage() + " Publish the key's value anew.");
        }
    }

    static List<Message> selectLatest(StoreSql sql, Connection connection, String table, String key)
            throws SQLException {
        return Fragment.of(
                        "SELECT ",
                        sql.messageColumns(),
                        " FROM ",
                        table,
                        " WHERE ",
                        sql.key(),
                        " = ",
                        Fragment.value(key))
                .query(connection, Message::read);
    }
}

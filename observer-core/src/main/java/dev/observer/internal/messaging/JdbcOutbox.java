package dev.observer.internal.messaging;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.observer.NonRetryableException;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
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
                (connection, table) -> insert(table, stored, "").update(connection));
    }

    @Override
    public void publishLatest(String key, Object message) {
        Message stored = format.write(MessageFormat.checked(key), message);
        jdbc.write(
                MessageTable.LATEST,
                (connection, table) -> insert(
                                table,
                                stored,
                                " ON CONFLICT (key) DO UPDATE SET id = excluded.id, type = excluded.type, body = excluded.body, trace = excluded.trace, at = excluded.at")
                        .update(connection));
    }

    static Fragment insert(String table, Message message, String rest) {
        return new Fragment(
                "INSERT INTO " + table + " (" + Message.COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?)" + rest,
                message.values());
    }

    @Override
    public <T> Optional<T> latest(String key, Class<T> type) {
        Map<String, Class<?>> declared =
                TypeNames.declaredBy(type, "Outbox.latest").distinct().collect(toMap(TypeNames::of, found -> found));
        try {
            return jdbc
                    .read(
                            MessageTable.LATEST,
                            (connection, table) -> selectLatest(connection, table, MessageFormat.checked(key)))
                    .stream()
                    .filter(message -> declared.containsKey(message.type()))
                    .findFirst()
                    .map(message -> type.cast(format.read(message, requireNonNull(declared.get(message.type())))));
        } catch (NonRetryableException unreadable) {
            throw new DataRetrievalFailureException(unreadable.getMessage() + " Publish the key's value anew.");
        }
    }

    static List<Message> selectLatest(Connection connection, String table, String key) throws SQLException {
        return Fragment.of("SELECT ", Message.COLUMNS, " FROM ", table, " WHERE key = ", Fragment.value(key))
                .query(connection, Message::read);
    }
}

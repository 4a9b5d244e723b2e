package dev.observer.internal.messaging;

import dev.observer.internal.schema.MessageTable;
import dev.observer.messaging.Inbox;
import java.util.List;
import java.util.Optional;

/** The table {@code inbox}, on the connection of the caller's transaction. */
final class JdbcInbox implements Inbox {
    private final CallersConnection jdbc;
    private final MessageTables tables;
    private final MessageFormat format;

    JdbcInbox(CallersConnection jdbc, MessageTables tables, MessageFormat format) {
        this.jdbc = jdbc;
        this.tables = tables;
        this.format = format;
    }

    @Override
    public boolean accept(String idempotencyKey, Object message) {
        String key = MessageFormat.checked(idempotencyKey);
        Message stored = format.write(key, message);
        return jdbc.write(
                MessageTable.INBOX,
                idempotencyKey,
                (connection, table) -> tables.inbox().accept(connection, key, stored.values()));
    }

    @Override
    public Optional<Receipt> find(String idempotencyKey) {
        String key = MessageFormat.checked(idempotencyKey);
        return jdbc.read(
                MessageTable.INBOX, (connection, table) -> tables.inbox().find(connection, key));
    }

    @Override
    public List<Receipt> failed() {
        return jdbc.read(
                MessageTable.INBOX, (connection, table) -> tables.inbox().failed(connection));
    }

    @Override
    public boolean retry(String idempotencyKey) {
        String key = MessageFormat.checked(idempotencyKey);
        return jdbc.write(
                MessageTable.INBOX, (connection, table) -> tables.inbox().retryKey(connection, key));
    }
}

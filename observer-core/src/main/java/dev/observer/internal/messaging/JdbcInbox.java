package dev.observer.internal.messaging;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.state.InboxStore;
import dev.observer.internal.state.StoreSql;
import dev.observer.messaging.Inbox;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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

    private record Found(
            String key,
            String type,
            State state,
            int attempts,
            @Nullable String error,
            Instant acceptedAt) implements Receipt {}

    @Override
    public boolean accept(String idempotencyKey, Object message) {
        String key = MessageFormat.checked(idempotencyKey);
        Message stored = format.write(key, message);
        return jdbc.write(MessageTable.INBOX, idempotencyKey, (connection, table) -> {
            InboxStore store = tables.inbox();
            return !store.isKnown(key) && store.insert(connection, JdbcOutbox.insert(jdbc.sql(), table, stored));
        });
    }

    @Override
    public Optional<Receipt> find(String idempotencyKey) {
        Fragment key = Fragment.value(MessageFormat.checked(idempotencyKey));
        return select(sql -> Fragment.of(sql.key(), " = ", key)).stream().findFirst();
    }

    @Override
    public List<Receipt> failed() {
        return select(sql -> Fragment.of("state = 'FAILED' ORDER BY seq"));
    }

    private List<Receipt> select(Function<StoreSql, Fragment> condition) {
        return jdbc.read(
                MessageTable.INBOX,
                (connection, table) -> Fragment.of(
                                "SELECT ",
                                jdbc.sql().key(),
                                ", type, state, attempts, error, at FROM ",
                                table,
                                " WHERE ",
                                condition.apply(jdbc.sql()))
                        .query(
                                connection,
                                row -> new Found(
                                        row.getString(1),
                                        row.getString(2),
                                        State.valueOf(row.getString(3)),
                                        row.getInt(4),
                                        row.getString(5),
                                        Instant.ofEpochMilli(row.getLong(6)))));
    }

    @Override
    public boolean retry(String idempotencyKey) {
        Fragment key = Fragment.value(MessageFormat.checked(idempotencyKey));
        return jdbc.write(
                MessageTable.INBOX,
                (connection, table) -> Fragment.of(
                                        "UPDATE ",
                                        table,
                                        " SET state = 'PENDING', attempts = 0, due_at = 0 WHERE state <> 'COMPLETED' AND ",
                                        jdbc.sql().key(),
                                        " = ",
                                        key)
                                .update(connection)
                        > 0);
    }
}

package dev.observer.internal.messaging;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.store.StoreSql;
import dev.observer.messaging.Inbox;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table {@code inbox}, on the connection of the caller's transaction. */
final class JdbcInbox implements Inbox {
    private static final String UNIQUE_VIOLATION = "23505";
    private static final String SERIALIZATION_FAILURE = "40001";

    private final CallersConnection jdbc;
    private final MessageFormat format;

    JdbcInbox(CallersConnection jdbc, MessageFormat format) {
        this.jdbc = jdbc;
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
        Message stored = format.write(MessageFormat.checked(idempotencyKey), message);
        return jdbc.write(MessageTable.INBOX, (connection, table) -> {
            Fragment insert = JdbcOutbox.insert(jdbc.sql(), table, stored);
            try {
                return fenced(connection, jdbc.sql().orIgnore(insert, "key"));
            } catch (SQLException failure) {
                if (SERIALIZATION_FAILURE.equals(failure.getSQLState()) && isDuplicate(connection, insert, failure)) {
                    return false;
                }
                throw failure;
            }
        });
    }

    // Above READ COMMITTED, a duplicate that the transaction cannot see shows as a serialization failure. A plain
    // INSERT tells that from any other.
    private static boolean isDuplicate(Connection connection, Fragment insert, SQLException first) throws SQLException {
        if (connection.getAutoCommit()) {
            return false;
        }
        Savepoint savepoint = connection.setSavepoint();
        try {
            insert.update(connection);
            return false;
        } catch (SQLException failure) {
            first.addSuppressed(failure);
            return UNIQUE_VIOLATION.equals(failure.getSQLState());
        } finally {
            connection.rollback(savepoint);
        }
    }

    private static boolean fenced(Connection connection, Fragment insert) throws SQLException {
        if (connection.getAutoCommit()) {
            return insert.update(connection) > 0;
        }
        Savepoint savepoint = connection.setSavepoint();
        try {
            boolean inserted = insert.update(connection) > 0;
            connection.releaseSavepoint(savepoint);
            return inserted;
        } catch (SQLException failure) {
            if (SERIALIZATION_FAILURE.equals(failure.getSQLState())) {
                connection.rollback(savepoint);
            }
            throw failure;
        }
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

package dev.observer.internal.state;

import dev.observer.Operation;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The inbox as an operator sees it. Its messages do not wait for each other, so its state is in their rows and not in a cursor. */
public final class InboxMessages implements DeadLetters {

    public static final String CONSUMER = "inbox";

    /** A failed message's {@code due_at} is when it was given up. */
    private static final String ID = LetterIds.sql("due_at", "seq");

    private static final String FAILED = " WHERE state = 'FAILED'";
    private static final String FAILING = " WHERE state = 'PENDING' AND due_at > 0";
    private static final String AFRESH = " SET state = 'PENDING', attempts = 0, due_at = 0";
    private static final List<String> SHOWN = List.of("key", "id", "type", "body");

    private final String table;
    private final String key;

    public InboxMessages(StateStore state) {
        this.table = state.table(MessageTable.INBOX);
        this.key = state.sql().key();
    }

    /** How many messages are pending, how many of those have failed before, and when the oldest was accepted. */
    public record Pending(
            long count, long failing, @Nullable Instant since) {}

    public Pending pending(Connection connection) throws SQLException {
        return Fragment.of(
                        "SELECT count(*), count(CASE WHEN due_at > 0 THEN 1 END), min(at) FROM ",
                        table,
                        " WHERE state = 'PENDING'")
                .query(
                        connection,
                        row -> new Pending(
                                row.getLong(1),
                                row.getLong(2),
                                row.getLong(1) == 0 ? null : Instant.ofEpochMilli(row.getLong(3))))
                .get(0);
    }

    @Override
    public long count(Connection connection) throws SQLException {
        return Fragment.of("SELECT count(*) FROM ", table, FAILED)
                .query(connection, row -> row.getLong(1))
                .get(0);
    }

    @Override
    public List<ConsumerStore.StoredDeadLetter> page(Connection connection, long afterId, int limit)
            throws SQLException {
        return select(connection, Fragment.of(FAILED, " AND ", ID, " > ", Fragment.value(afterId)), ID, limit);
    }

    @Override
    public Optional<ConsumerStore.StoredDeadLetter> failing(Connection connection, ConsumerRecord record)
            throws SQLException {
        return select(connection, Fragment.of(FAILING), "seq", 1).stream().findFirst();
    }

    private List<ConsumerStore.StoredDeadLetter> select(Connection connection, Fragment where, String order, int limit)
            throws SQLException {
        Lexer name = new Lexer(table, Set.of(Syntax.BACKTICK_NAMES));
        name.next();
        String schema = name.name();
        name.skip(2);
        Layout layout = Layout.of(new TableName(schema, name.name()), SHOWN, List.of("key"), false);
        String columns = ID + ", error, due_at, seq, at, " + key + ", id, type, body";
        return FetchBudget.fetch(
                connection,
                columns,
                Fragment.of(" FROM ", table, where),
                order,
                "octet_length(body) + coalesce(octet_length(error), 0)",
                limit,
                row -> {
                    @Nullable
                    Object[] values = {row.getString(6), row.getString(7), row.getString(8), row.getString(9)};
                    Entry insert = new Entry.Change(
                            0,
                            Instant.ofEpochMilli(row.getLong(5)),
                            layout,
                            Operation.INSERT,
                            null,
                            values,
                            null,
                            Map.of());
                    return new ConsumerStore.StoredDeadLetter(
                            row.getLong(1),
                            new Chunk(0, row.getLong(4), List.of(insert), true, 0),
                            String.valueOf(row.getString(2)),
                            Instant.ofEpochMilli(row.getLong(3)));
                });
    }

    @Override
    public int skip(Connection connection, ConsumerRecord record) throws SQLException {
        return Fragment.batch(
                connection,
                Fragment.of("SELECT ", key, " FROM ", table, FAILING, " ORDER BY seq")
                        .query(
                                connection,
                                row -> Fragment.of(
                                        "UPDATE ",
                                        table,
                                        " SET state = 'FAILED', due_at = ",
                                        Fragment.value(LetterIds.nextTime()),
                                        FAILING,
                                        " AND " + key + " = ",
                                        Fragment.value(row.getString(1)))));
    }

    @Override
    public int retryAll(Connection connection) throws SQLException {
        return Fragment.of("UPDATE ", table, " SET due_at = 1", FAILING).update(connection)
                + Fragment.of("UPDATE ", table, AFRESH, FAILED).update(connection);
    }

    @Override
    public int retry(Connection connection, long id) throws SQLException {
        return Fragment.of("UPDATE ", table, AFRESH, FAILED, " AND ", ID, " = ", Fragment.value(id))
                .update(connection);
    }

    @Override
    public int discard(Connection connection, long id) throws SQLException {
        return Fragment.of("DELETE FROM ", table, FAILED, " AND ", ID, " = ", Fragment.value(id))
                .update(connection);
    }
}

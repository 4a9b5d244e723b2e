package dev.observer.internal.state;

import dev.observer.Operation;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.Syntax;
import dev.observer.messaging.Inbox;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The inbox's messages. They do not wait for each other, so its state is in their rows and not in a cursor. */
public final class InboxTable implements DeadLetters {

    public static final String CONSUMER = "inbox";

    /**
     * A failed message's {@code due_at} is when it was given up, raised above that of every earlier one. So it orders the
     * dead letters whatever the clocks do, and the index on it finds them by id.
     */
    private static final String ID = "(due_at * 1000 + seq % 1000)";

    private static final String FAILED = " WHERE state = 'FAILED'";
    private static final String FAILING = " WHERE state = 'PENDING' AND due_at > 0";
    private static final String AFRESH = "UPDATE @inbox SET state = 'PENDING', attempts = 0, due_at = 0";
    private static final List<String> SHOWN = List.of("key", "id", "type", "body");

    private final StateAccess access;
    private final InboxStore store;
    private final StateSql sql;
    private final ConsumerTable consumers;
    private final ConsumerControls controls;
    private final String keyColumn;

    /** With "state = 'PENDING'", a planner that expects few such rows would search the whole backlog by that index. */
    private final String ifPending;

    public InboxTable(StateAccess access) {
        this.access = access;
        this.store = access.inbox();
        this.sql = new StateSql(access);
        this.consumers = new ConsumerTable(access);
        this.controls = new ConsumerControls(access);
        this.keyColumn = access.sql().key();
        this.ifPending = " WHERE " + keyColumn + " = ? AND state NOT IN ('COMPLETED', 'FAILED')";
    }

    /** How many messages are pending, how many of those have failed before, and when the oldest was accepted. */
    public record Summary(
            long count, long failing, @Nullable Instant since) {}

    /** A message that has yet to be handled. */
    public record Pending(String key, int attempts, long dueAt) {}

    private record Found(
            String key,
            String type,
            Inbox.State state,
            int attempts,
            @Nullable String error,
            Instant acceptedAt) implements Inbox.Receipt {}

    /** False if the key is taken. {@code values} are those of {@link StoreSql#messageColumns}. */
    public boolean accept(Connection callers, String key, List<@Nullable Object> values) throws SQLException {
        return !store.isKnown(key)
                && store.insert(callers, access.sql().insertMessage(access.table(MessageTable.INBOX), values));
    }

    public Optional<Inbox.Receipt> find(Connection callers, String key) throws SQLException {
        return receipts(callers, " WHERE " + keyColumn + " = ?", key).stream().findFirst();
    }

    public List<Inbox.Receipt> failed(Connection callers) throws SQLException {
        return receipts(callers, FAILED + " ORDER BY seq");
    }

    private List<Inbox.Receipt> receipts(Connection callers, String where, Object... values) throws SQLException {
        return sql.of("SELECT " + keyColumn + ", type, state, attempts, error, at FROM @inbox" + where, values)
                .query(
                        callers,
                        row -> new Found(
                                row.getString(1),
                                row.getString(2),
                                Inbox.State.valueOf(row.getString(3)),
                                row.getInt(4),
                                row.getString(5),
                                Instant.ofEpochMilli(row.getLong(6))));
    }

    /** False if the message is unknown or completed. */
    public boolean retryKey(Connection callers, String key) throws SQLException {
        return sql.of(AFRESH + " WHERE state <> 'COMPLETED' AND " + keyColumn + " = ?", key)
                        .update(callers)
                > 0;
    }

    /** The first of those that have not been tried. */
    public List<Pending> fresh(int limit) throws SQLException {
        return first("due_at <= 0", limit);
    }

    /** The first of those that are to be tried again, whether or not they are due yet. */
    public List<Pending> retries(int limit) throws SQLException {
        return first("due_at > 0", limit);
    }

    private List<Pending> first(String condition, int limit) throws SQLException {
        Fragment query = sql.of("SELECT " + keyColumn + ", attempts, due_at FROM @inbox WHERE state = 'PENDING' AND "
                + condition + " ORDER BY due_at, seq LIMIT " + limit);
        return access.read(connection -> store.selectFirst(
                connection, query, row -> new Pending(row.getString(1), row.getInt(2), row.getLong(3))));
    }

    /** Whether a duplicate's transaction has locked the message, so that it could not be completed now. */
    public boolean isLocked(String key) throws SQLException {
        return store.isLocked(key);
    }

    /** The message's {@link StoreSql#messageColumns}, or none if it is no longer pending. */
    public <T> List<T> readPending(Connection listeners, String key, SqlFunction<ResultSet, T> row)
            throws SQLException {
        return store.select(
                listeners, sql.of("SELECT " + access.sql().messageColumns() + " FROM @inbox" + ifPending, key), row);
    }

    /** False if the message is locked or no longer pending, or its key has been discarded and accepted anew. */
    public boolean complete(Connection listeners, String key, String messageId) throws SQLException {
        return store.complete(
                listeners,
                key,
                sql.of(
                        "UPDATE @inbox SET state = 'COMPLETED', error = NULL, due_at = ?" + ifPending + " AND id = ?",
                        System.currentTimeMillis(),
                        key,
                        messageId));
    }

    public void tryAgainAt(long dueAt, String key, int attempts, String error) throws SQLException {
        access.write(fail(key, Inbox.State.PENDING, attempts, error, dueAt)::update);
    }

    /** Makes a dead letter of the message. */
    public void giveUp(String key, int attempts, String error) throws SQLException {
        access.write(connection -> fail(key, Inbox.State.FAILED, attempts, error, numberLetters(connection, 1))
                .update(connection));
    }

    private long numberLetters(Connection connection, int count) throws SQLException {
        // The messages outlast the consumer's row, and its counter.
        long last = sql.of("SELECT max(due_at) FROM @inbox" + FAILED)
                .query(connection, row -> row.getLong(1))
                .get(0);
        return consumers.numberLetters(connection, CONSUMER, Math.max(last, System.currentTimeMillis() - 1), count);
    }

    private Fragment fail(String key, Inbox.State next, int attempts, String error, long dueAt) {
        return sql.of(
                "UPDATE @inbox SET state = ?, attempts = ?, error = ?, due_at = ?" + ifPending,
                next.name(),
                attempts,
                StateSql.storable(error),
                dueAt,
                key);
    }

    public void deleteCompletedBefore(long millis) throws SQLException {
        MessageDeletion.run(access, MessageTable.INBOX, sql.of("state = 'COMPLETED' AND due_at < ?", millis));
    }

    public Summary summary() throws SQLException {
        return access.read(connection -> sql.of(
                        "SELECT count(*), count(CASE WHEN due_at > 0 THEN 1 END), min(at) FROM @inbox WHERE state = 'PENDING'")
                .query(
                        connection,
                        row -> new Summary(
                                row.getLong(1),
                                row.getLong(2),
                                row.getLong(1) == 0 ? null : Instant.ofEpochMilli(row.getLong(3))))
                .get(0));
    }

    @Override
    public long count() throws SQLException {
        return access.read(connection -> sql.of("SELECT count(*) FROM @inbox" + FAILED)
                .query(connection, row -> row.getLong(1))
                .get(0));
    }

    @Override
    public List<StoredDeadLetter> page(long afterId, int limit) throws SQLException {
        Fragment later =
                sql.of(" FROM @inbox" + FAILED + " AND due_at >= ? AND " + ID + " > ?", afterId / 1000, afterId);
        return access.read(connection -> {
            while (true) {
                // With no upper bound, all later ones would be sorted for each page.
                long last = Fragment.of(
                                "SELECT max(due_at) FROM (SELECT due_at",
                                later,
                                " ORDER BY due_at LIMIT ",
                                limit,
                                ") page")
                        .query(connection, row -> row.getLong(1))
                        .get(0);
                List<StoredDeadLetter> found =
                        letters(connection, Fragment.of(later, " AND due_at <= ", Fragment.value(last)), ID, limit);
                if (last == 0 || !found.isEmpty()) {
                    return found;
                }
            }
        });
    }

    @Override
    public Optional<StoredDeadLetter> failing(ConsumerRecord record) throws SQLException {
        return access.read(connection -> {
            for (StoredDeadLetter letter : letters(connection, sql.of(" FROM @inbox" + FAILING), "seq", 1)) {
                return sql
                        .of(
                                "SELECT attempts, due_at FROM @inbox" + FAILING + " AND seq = ?",
                                letter.chunk().transaction())
                        .query(
                                connection,
                                row -> letter.with(new StoredDeadLetter.Attempts(
                                        row.getInt(1), null, Instant.ofEpochMilli(row.getLong(2)))))
                        .stream()
                        .findFirst();
            }
            return Optional.<StoredDeadLetter>empty();
        });
    }

    private List<StoredDeadLetter> letters(Connection connection, Fragment from, String order, int limit)
            throws SQLException {
        Lexer name = new Lexer(access.table(MessageTable.INBOX), Set.of(Syntax.BACKTICK_NAMES));
        name.next();
        String schema = name.name();
        name.skip(2);
        Layout layout = Layout.of(new TableName(schema, name.name()), SHOWN, List.of("key"), false);
        String columns = ID + ", error, due_at, seq, at, " + keyColumn + ", id, type, body";
        return FetchBudget.fetch(
                connection,
                columns,
                from,
                order,
                "octet_length(body) + coalesce(octet_length(error), 0)",
                limit,
                row -> letter(layout, row));
    }

    private static StoredDeadLetter letter(Layout layout, ResultSet row) throws SQLException {
        @Nullable Object[] values = {row.getString(6), row.getString(7), row.getString(8), row.getString(9)};
        Entry insert = new Entry.Change(
                0, Instant.ofEpochMilli(row.getLong(5)), layout, Operation.INSERT, null, values, null, Map.of());
        return new StoredDeadLetter(
                row.getLong(1),
                new Chunk(0, row.getLong(4), List.of(insert), true, 0),
                String.valueOf(row.getString(2)),
                Instant.ofEpochMilli(row.getLong(3)));
    }

    @Override
    public boolean skip(ConsumerRecord record) throws SQLException {
        return access.write(connection -> {
            List<String> keys = sql.of("SELECT " + keyColumn + " FROM @inbox" + FAILING + " ORDER BY seq")
                    .query(connection, row -> row.getString(1));
            long first = numberLetters(connection, keys.size());
            String update = "UPDATE @inbox SET state = 'FAILED', due_at = ?" + FAILING + " AND " + keyColumn + " = ?";
            return Fragment.batch(
                            connection,
                            IntStream.range(0, keys.size())
                                    .mapToObj(i -> sql.of(update, first + i, keys.get(i)))
                                    .toList())
                    > 0;
        });
    }

    @Override
    public boolean retryAll() throws SQLException {
        return access.write(connection -> {
            boolean retried = controls.retry(connection, CONSUMER);
            sql.of("UPDATE @inbox SET due_at = 1" + FAILING).update(connection);
            sql.of(AFRESH + FAILED).update(connection);
            return retried;
        });
    }

    @Override
    public boolean retry(long id) throws SQLException {
        return access.write(
                connection -> byId(AFRESH, id).update(connection) > 0 && controls.revise(connection, CONSUMER));
    }

    @Override
    public boolean discard(long id) throws SQLException {
        return access.write(byId("DELETE FROM @inbox", id)::update) > 0;
    }

    private Fragment byId(String statement, long id) {
        return sql.of(statement + FAILED + " AND due_at = ? AND " + ID + " = ?", id / 1000, id);
    }
}

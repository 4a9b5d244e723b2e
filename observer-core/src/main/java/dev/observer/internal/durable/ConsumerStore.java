package dev.observer.internal.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.DurableConsumers;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.delivery.ChunkCodec;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.table.Fragment;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** The tables of consumers and dead letters, whose SQL is the same on every database. */
public final class ConsumerStore {

    private final String consumers;
    private final String deadLetters;

    /** The arguments are the tables' names as SQL. */
    public ConsumerStore(String consumers, String deadLetters) {
        this.consumers = consumers;
        this.deadLetters = deadLetters;
    }

    /** A parked chunk. */
    record Letter(Chunk chunk, String error, Instant parkedAt) {}

    /** A consumer that takes snapshots is due for one when it is new, and when its tables have changed. */
    public int register(Connection connection, ConsumerSpec consumer, Place usual) throws SQLException {
        int snapshot = consumer.snapshot() ? 1 : 0;
        Place after = consumer.after() == null ? null : Place.of(consumer.after());
        // From a position that the log does not have, it starts as it would with none.
        boolean given = after != null && usual.covers(after);
        Place start = given ? requireNonNull(after) : usual;
        return sql(
                        "INSERT INTO " + consumers
                                + " AS c (name, tables, takes_snapshots, snapshot_due, epoch, tx, ordinal, seen, token, state, awaits_operator)"
                                + " VALUES (?, ?, ?, ?, ?, ?, ?, '', 0, 'ACTIVE', 0) ON CONFLICT (name) DO UPDATE SET tables = excluded.tables, token = c.token + 1,"
                                + " takes_snapshots = excluded.takes_snapshots, snapshot_due = excluded.takes_snapshots"
                                + " WHERE c.tables <> excluded.tables OR c.takes_snapshots <> excluded.takes_snapshots",
                        consumer.name(),
                        consumer.signature(),
                        snapshot,
                        given ? 0 : snapshot,
                        start.epoch(),
                        start.transaction(),
                        start.ordinal())
                .update(connection);
    }

    public @Nullable ConsumerRecord find(Connection connection, String name) throws SQLException {
        return select(connection, "WHERE name = ?", name).stream().findFirst().orElse(null);
    }

    /** Those that name this table. */
    public List<ConsumerRecord> wanting(Connection connection, String table) throws SQLException {
        return select(connection, "WHERE replace(tables, ?, '') <> tables", SqlText.quote(table));
    }

    List<ConsumerRecord> all(Connection connection) throws SQLException {
        return select(connection, "ORDER BY name");
    }

    private List<ConsumerRecord> select(Connection connection, String rest, Object... arguments) throws SQLException {
        return sql(
                        "SELECT name, token, epoch, tx, ordinal, seen, takes_snapshots, snapshot_due, state, reason, awaits_operator FROM "
                                + consumers + " " + rest,
                        arguments)
                .query(
                        connection,
                        row -> new ConsumerRecord(
                                row.getString(1),
                                row.getLong(2),
                                new DurableLog.Bookmark(
                                        new Place(row.getLong(3), row.getLong(4), row.getLong(5)), row.getString(6)),
                                row.getInt(7) != 0,
                                row.getInt(8) != 0,
                                DurableConsumers.State.valueOf(row.getString(9)),
                                row.getString(10),
                                row.getInt(11) != 0));
    }

    /**
     * Saves the record, unless its token is void or the stored cursor is further on. With {@code mustAdvance} the same
     * cursor is refused too, so that a commit whose answer was lost cannot be repeated.
     */
    boolean save(Connection connection, ConsumerRecord record, boolean mustAdvance) throws SQLException {
        Place place = record.place();
        return sql(
                                "UPDATE " + consumers
                                        + " SET epoch = ?, tx = ?, ordinal = ?, seen = ?, snapshot_due = ?, state = ?, reason = ?, awaits_operator = ?"
                                        + " WHERE name = ? AND token = ? AND (epoch <> ? OR (tx, ordinal) "
                                        + (mustAdvance ? "<" : "<=") + " (?, ?))",
                                place.epoch(),
                                place.transaction(),
                                place.ordinal(),
                                record.bookmark().seen(),
                                record.snapshotDue() ? 1 : 0,
                                record.state().name(),
                                record.reason(),
                                record.awaitsOperator() ? 1 : 0,
                                record.name(),
                                record.token(),
                                place.epoch(),
                                place.transaction(),
                                place.ordinal())
                        .update(connection)
                > 0;
    }

    /** Voids the present token, and sets what else is given. False if there is no such consumer. */
    public boolean stepIn(Connection connection, String name, String assignments, Object... values)
            throws SQLException {
        return sql(
                                "UPDATE " + consumers + " SET token = token + 1" + assignments + " WHERE name = ?",
                                ObjectUtils.addObjectToArray(values, name))
                        .update(connection)
                > 0;
    }

    public boolean remove(Connection connection, String name) throws SQLException {
        sql("DELETE FROM " + deadLetters + " WHERE consumer = ?", name).update(connection);
        return sql("DELETE FROM " + consumers + " WHERE name = ?", name).update(connection) > 0;
    }

    int park(Connection connection, String name, Chunk chunk, String error) throws SQLException {
        return sql(
                        "INSERT INTO " + deadLetters
                                + " (consumer, epoch, tx, ordinal, body, error, parked_at, due) SELECT name, ?, ?, ?, ?, ?, ?, 0 FROM "
                                + consumers + " WHERE name = ?"
                                + " ON CONFLICT (consumer, epoch, tx, ordinal) DO UPDATE SET error = excluded.error, due = 0",
                        chunk.epoch(),
                        chunk.transaction(),
                        chunk.lastEntry().ordinal(),
                        ChunkCodec.encode(chunk),
                        error.replace('\0', ' '),
                        System.currentTimeMillis(),
                        name)
                .update(connection);
    }

    boolean unpark(Connection connection, String name, Chunk chunk) throws SQLException {
        return sql(
                                "DELETE FROM " + deadLetters
                                        + " WHERE consumer = ? AND epoch = ? AND tx = ? AND ordinal = ?",
                                name,
                                chunk.epoch(),
                                chunk.transaction(),
                                chunk.lastEntry().ordinal())
                        .update(connection)
                > 0;
    }

    int makeLettersDue(Connection connection, String name) throws SQLException {
        return sql("UPDATE " + deadLetters + " SET due = 1 WHERE consumer = ?", name)
                .update(connection);
    }

    /** With {@code onlyDue}, a few of those that are to be delivered again. */
    List<Letter> letters(Connection connection, String name, boolean onlyDue) throws SQLException {
        return sql(
                        "SELECT body, error, parked_at FROM " + deadLetters + " WHERE consumer = ?"
                                + (onlyDue ? " AND due = 1" : "") + " ORDER BY parked_at, tx, ordinal"
                                + (onlyDue ? " LIMIT 20" : ""),
                        name)
                .query(
                        connection,
                        row -> new Letter(
                                ChunkCodec.decode(row.getBytes(1)),
                                row.getString(2),
                                Instant.ofEpochMilli(row.getLong(3))));
    }

    long countLetters(Connection connection, String name) throws SQLException {
        return sql("SELECT count(*) FROM " + deadLetters + " WHERE consumer = ?", name)
                .query(connection, row -> row.getLong(1))
                .get(0);
    }

    private static Fragment sql(String text, @Nullable Object... arguments) {
        return new Fragment(text, Arrays.asList(arguments));
    }
}

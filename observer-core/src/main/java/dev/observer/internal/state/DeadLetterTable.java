package dev.observer.internal.state;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.jdbc.Fragment;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The dead letters of one consumer that follows the log. */
public final class DeadLetterTable implements DeadLetters {

    private static final String ID = LetterIds.sql("parked_at", "tx + ordinal");
    static final String COLUMNS = ID + ", body, error, parked_at";
    private static final int DUE_AT_ONCE = 20;

    private final StateAccess access;
    private final Statements sql;
    private final ConsumerTable consumers;
    private final FailureTable failures;
    private final String consumer;

    public DeadLetterTable(StateAccess access, String consumer) {
        this.access = access;
        this.sql = Statements.on(access);
        this.consumers = new ConsumerTable(access);
        this.failures = new FailureTable(access, consumer);
        this.consumer = consumer;
    }

    /** Parks the chunk and saves the record, both or neither. False if the stored record has been fenced or revised since. */
    public boolean park(Chunk chunk, String error, ConsumerRecord moved) throws SQLException {
        return access.write(connection -> {
            ConsumerRecord stored = consumers.find(connection, consumer);
            if (stored == null || !stored.hasVersionOf(moved)) {
                return false;
            }
            consumers.save(connection, moved, false);
            return insert(connection, chunk, error);
        });
    }

    private boolean insert(Connection connection, Chunk chunk, String error) throws SQLException {
        Fragment insert = sql.of(
                "INSERT INTO @dead_letter (consumer, epoch, tx, ordinal, body, error, parked_at, due) SELECT name, ?, ?, ?, ?, ?, ?, 0 FROM @consumer WHERE name = ?",
                chunk.epoch(),
                chunk.transaction(),
                chunk.lastEntry().ordinal(),
                ChunkCodec.encode(chunk),
                Statements.storable(error),
                LetterIds.nextTime(),
                consumer);
        return access.sql()
                        .orUpdate(insert, "consumer, epoch, tx, ordinal", "error", "due")
                        .update(connection)
                > 0;
    }

    /** A few of those that are to be delivered again. */
    public List<StoredDeadLetter> due() throws SQLException {
        return fetch("due = ?", 1, DUE_AT_ONCE);
    }

    /** It has failed once more, and is no longer due. */
    public void parkAgain(StoredDeadLetter letter, String error) throws SQLException {
        access.write(connection -> insert(connection, letter.chunk(), error));
    }

    public void unpark(StoredDeadLetter letter) throws SQLException {
        access.write(connection -> unpark(connection, letter));
    }

    /** In the transaction of the listener that has handled it. False if it is gone. */
    public boolean unpark(Connection listeners, StoredDeadLetter letter) throws SQLException {
        Chunk chunk = letter.chunk();
        return sql.of(
                                "DELETE FROM @dead_letter WHERE consumer = ? AND epoch = ? AND tx = ? AND ordinal = ?",
                                consumer,
                                chunk.epoch(),
                                chunk.transaction(),
                                chunk.lastEntry().ordinal())
                        .update(listeners)
                > 0;
    }

    @Override
    public long count() throws SQLException {
        return access.read(connection -> sql.of("SELECT count(*) FROM @dead_letter WHERE consumer = ?", consumer)
                .query(connection, row -> row.getLong(1))
                .get(0));
    }

    @Override
    public List<StoredDeadLetter> page(long afterId, int limit) throws SQLException {
        return fetch(ID + " > ?", afterId, limit);
    }

    private List<StoredDeadLetter> fetch(String condition, Object value, int limit) throws SQLException {
        Fragment from = sql.of(" FROM @dead_letter WHERE consumer = ? AND " + condition, consumer, value);
        return access.read(connection -> FetchBudget.fetch(
                connection, COLUMNS, from, ID, "length(body) + length(error)", limit, StoredDeadLetter::read));
    }

    @Override
    public Optional<StoredDeadLetter> failing(ConsumerRecord record) throws SQLException {
        return failures.oldest(record);
    }

    @Override
    public boolean skip(ConsumerRecord record) throws SQLException {
        return failures.skipOldest(record);
    }

    @Override
    public boolean retryAll() throws SQLException {
        return access.write(connection -> {
            boolean retried = consumers.retry(connection, consumer);
            sql.of("UPDATE @dead_letter SET due = 1 WHERE consumer = ?", consumer)
                    .update(connection);
            return retried;
        });
    }

    @Override
    public boolean retry(long id) throws SQLException {
        return access.write(connection ->
                sql.of("UPDATE @dead_letter SET due = 1 WHERE consumer = ? AND " + ID + " = ?", consumer, id)
                                        .update(connection)
                                > 0
                        && consumers.revise(connection, consumer));
    }

    @Override
    public boolean discard(long id) throws SQLException {
        return access.write(
                        sql.of("DELETE FROM @dead_letter WHERE consumer = ? AND " + ID + " = ?", consumer, id)::update)
                > 0;
    }

    void clear(Connection connection) throws SQLException {
        sql.of("DELETE FROM @dead_letter WHERE consumer = ?", consumer).update(connection);
    }
}

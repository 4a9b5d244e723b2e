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

    private static final int DUE_AT_ONCE = 20;

    private final StateAccess access;
    private final StateSql sql;
    private final ConsumerTable consumers;
    private final ConsumerControls controls;
    private final FailureTable failures;
    private final String consumer;

    public DeadLetterTable(StateAccess access, String consumer) {
        this.access = access;
        this.sql = new StateSql(access);
        this.consumers = new ConsumerTable(access);
        this.controls = new ConsumerControls(access);
        this.failures = new FailureTable(access, consumer);
        this.consumer = consumer;
    }

    /** Parks the chunk and saves the record, both or neither. False if the stored record has been fenced or revised since. */
    public boolean park(Chunk chunk, String error, ConsumerRecord moved) throws SQLException {
        return access.write(connection -> {
            long id = consumers.numberLetters(connection, consumer, 0, 1);
            ConsumerRecord stored = consumers.find(connection, consumer);
            if (stored == null || !stored.hasVersionOf(moved)) {
                return false;
            }
            consumers.save(connection, moved, false);
            return insert(connection, id, chunk, error);
        });
    }

    /** A chunk that is parked again after a rewind keeps its id. */
    private boolean insert(Connection connection, long id, Chunk chunk, String error) throws SQLException {
        Fragment insert = sql.of(
                "INSERT INTO @dead_letter (consumer, id, epoch, tx, ordinal, body, error, parked_at, due) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)",
                consumer,
                id,
                chunk.epoch(),
                chunk.transaction(),
                chunk.lastEntry().ordinal(),
                ChunkCodec.encode(chunk),
                StateSql.storable(error),
                System.currentTimeMillis());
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
        access.write(sql.of(
                "UPDATE @dead_letter SET error = ?, due = 0 WHERE consumer = ? AND id = ?",
                StateSql.storable(error),
                consumer,
                letter.id())::update);
    }

    /** In the transaction of the listener that has handled it. False if it is gone. */
    public boolean unpark(Connection listeners, StoredDeadLetter letter) throws SQLException {
        return delete(letter.id()).update(listeners) > 0;
    }

    @Override
    public long count() throws SQLException {
        return access.read(connection -> sql.of("SELECT count(*) FROM @dead_letter WHERE consumer = ?", consumer)
                .query(connection, row -> row.getLong(1))
                .get(0));
    }

    @Override
    public List<StoredDeadLetter> page(long afterId, int limit) throws SQLException {
        return fetch("id > ?", afterId, limit);
    }

    private List<StoredDeadLetter> fetch(String condition, Object value, int limit) throws SQLException {
        Fragment from = sql.of(" FROM @dead_letter WHERE consumer = ? AND " + condition, consumer, value);
        return access.read(connection -> FetchBudget.fetch(
                connection,
                "id, body, error, parked_at",
                from,
                "id",
                "length(body) + length(error)",
                limit,
                StoredDeadLetter::read));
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
            boolean retried = controls.retryOrClearWarning(connection, consumer);
            sql.of("UPDATE @dead_letter SET due = 1 WHERE consumer = ?", consumer)
                    .update(connection);
            return retried;
        });
    }

    @Override
    public boolean retry(long id) throws SQLException {
        return access.write(
                connection -> sql.of("UPDATE @dead_letter SET due = 1 WHERE consumer = ? AND id = ?", consumer, id)
                                        .update(connection)
                                > 0
                        && controls.revise(connection, consumer));
    }

    @Override
    public boolean discard(long id) throws SQLException {
        return access.write(delete(id)::update) > 0;
    }

    private Fragment delete(long id) {
        return sql.of("DELETE FROM @dead_letter WHERE consumer = ? AND id = ?", consumer, id);
    }

    void clear(Connection connection) throws SQLException {
        sql.of("DELETE FROM @dead_letter WHERE consumer = ?", consumer).update(connection);
    }
}

package dev.observer.internal.state;

import dev.observer.DurableConsumers;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.jdbc.Fragment;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The dead letters of a consumer that follows the log. */
final class ParkedEvents implements DeadLetters {

    private static final String ID = LetterIds.sql("parked_at", "tx + ordinal");

    static final String KEY = "consumer, epoch, tx, ordinal";

    /** What {@link #read} takes. */
    static final String COLUMNS = ID + ", body, error, parked_at";

    private final String table;
    private final Fragment own;
    private final ConsumerNotes notes;

    ParkedEvents(String table, String consumer, ConsumerNotes notes) {
        this.table = table;
        this.own = Fragment.of(" WHERE consumer = ", Fragment.value(consumer));
        this.notes = notes;
    }

    static ConsumerStore.StoredDeadLetter read(ResultSet row) throws SQLException {
        return new ConsumerStore.StoredDeadLetter(
                row.getLong(1),
                ChunkCodec.decode(row.getBytes(2)),
                row.getString(3),
                Instant.ofEpochMilli(row.getLong(4)));
    }

    @Override
    public long count(Connection connection) throws SQLException {
        return Fragment.of("SELECT count(*) FROM ", table, own)
                .query(connection, row -> row.getLong(1))
                .get(0);
    }

    @Override
    public List<ConsumerStore.StoredDeadLetter> page(Connection connection, long afterId, int limit)
            throws SQLException {
        return fetch(connection, Fragment.of(ID, " > ", Fragment.value(afterId)), limit);
    }

    /** A few of those that are to be delivered again. */
    List<ConsumerStore.StoredDeadLetter> due(Connection connection) throws SQLException {
        return fetch(connection, Fragment.of("due = 1"), 20);
    }

    private List<ConsumerStore.StoredDeadLetter> fetch(Connection connection, Fragment condition, int limit)
            throws SQLException {
        return FetchBudget.fetch(
                connection,
                COLUMNS,
                Fragment.of(" FROM ", table, own, " AND ", condition),
                ID,
                "length(body) + length(error)",
                limit,
                ParkedEvents::read);
    }

    @Override
    public Optional<ConsumerStore.StoredDeadLetter> failing(Connection connection, ConsumerRecord record)
            throws SQLException {
        // A note may outlast its failure, as when an instance of an earlier release has taken over.
        return notes.firstFailure(
                connection,
                position -> position.epoch() == record.position().epoch()
                        ? !record.position().covers(position)
                        : record.state() != DurableConsumers.State.ACTIVE);
    }

    @Override
    public int skip(Connection connection, ConsumerRecord record) throws SQLException {
        Optional<ConsumerStore.StoredDeadLetter> shown = failing(connection, record);
        return shown.isEmpty()
                ? 0
                : notes.skipFailure(
                        connection, ConsumerNotes.positionOf(shown.get().chunk()));
    }

    @Override
    public int retryAll(Connection connection) throws SQLException {
        return Fragment.of("UPDATE ", table, " SET due = 1", own).update(connection);
    }

    @Override
    public int retry(Connection connection, long id) throws SQLException {
        return Fragment.of("UPDATE ", table, " SET due = 1", own, " AND ", ID, " = ", Fragment.value(id))
                .update(connection);
    }

    @Override
    public int discard(Connection connection, long id) throws SQLException {
        return Fragment.of("DELETE FROM ", table, own, " AND ", ID, " = ", Fragment.value(id))
                .update(connection);
    }
}

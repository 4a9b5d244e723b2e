package dev.observer.internal.state;

import dev.observer.DurableConsumers;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The events that one consumer keeps trying. An operator on any instance may mark one to be skipped. */
public final class FailureTable {

    private static final String AT = " WHERE consumer = ? AND (epoch, tx, ordinal) = (?, ?, ?)";

    private final StateAccess access;
    private final StateSql sql;
    private final String consumer;

    public FailureTable(StateAccess access, String consumer) {
        this.access = access;
        this.sql = new StateSql(access);
        this.consumer = consumer;
    }

    /** The position that a chunk is stored under. */
    public static LogPosition positionOf(Chunk chunk) {
        return new LogPosition(
                chunk.epoch(), chunk.transaction(), chunk.lastEntry().ordinal());
    }

    public void noteLater(Chunk chunk, String error) throws SQLException {
        long now = System.currentTimeMillis();
        noteLater(chunk, error, 1, now, now);
    }

    /** Notes the failure, or replaces all but the time of the first. The times are epoch milliseconds. */
    public void noteLater(Chunk chunk, String error, int attempts, long failedAt, long retryAt) throws SQLException {
        LogPosition position = positionOf(chunk);
        access.writeLater(
                key(position),
                connection -> access.sql()
                        .orUpdate(
                                sql.of(
                                        "INSERT INTO @failure (consumer, epoch, tx, ordinal, body, error, failed_at, attempts, retry_at, skipped) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
                                        consumer,
                                        position.epoch(),
                                        position.transaction(),
                                        position.ordinal(),
                                        ChunkCodec.encode(chunk),
                                        StateSql.storable(error),
                                        failedAt,
                                        attempts,
                                        retryAt),
                                "consumer, epoch, tx, ordinal",
                                "error",
                                "attempts",
                                "retry_at")
                        .update(connection));
    }

    public void forgetLater(LogPosition position) throws SQLException {
        access.writeLater(key(position), at("DELETE FROM @failure", position)::update);
    }

    private String key(LogPosition position) {
        return "failure " + consumer + " " + position;
    }

    /** The positions of the failures, each with whether it is to be skipped. */
    public Map<LogPosition, Boolean> skipped() throws SQLException {
        return access.read(this::skipped);
    }

    private Map<LogPosition, Boolean> skipped(Connection connection) throws SQLException {
        return sql
                .of("SELECT epoch, tx, ordinal, skipped FROM @failure WHERE consumer = ?", consumer)
                .query(
                        connection,
                        row -> Map.entry(
                                new LogPosition(row.getLong(1), row.getLong(2), row.getLong(3)), row.getInt(4) != 0))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    Optional<StoredDeadLetter> oldest(ConsumerRecord record) throws SQLException {
        return access.read(connection -> oldest(connection, record));
    }

    /** The events of the others are not fetched. */
    private Optional<StoredDeadLetter> oldest(Connection connection, ConsumerRecord record) throws SQLException {
        // A row may outlast its failure, since it is deleted after the cursor has moved.
        List<LogPosition> positions = skipped(connection).keySet().stream()
                .filter(position -> position.epoch() == record.position().epoch()
                        ? !record.position().covers(position)
                        : record.state() != DurableConsumers.State.ACTIVE)
                .sorted(Comparator.comparingLong(LogPosition::transaction).thenComparingLong(LogPosition::ordinal))
                .toList();
        for (LogPosition position : positions) {
            List<StoredDeadLetter> found = at(
                            "SELECT 0, body, error, failed_at, attempts, retry_at FROM @failure", position)
                    .query(
                            connection,
                            row -> StoredDeadLetter.read(row)
                                    .with(new StoredDeadLetter.Attempts(
                                            row.getInt(5),
                                            Instant.ofEpochMilli(row.getLong(4)),
                                            row.getLong(6) == 0 ? null : Instant.ofEpochMilli(row.getLong(6)))));
            if (!found.isEmpty()) {
                return Optional.of(found.get(0));
            }
        }
        return Optional.empty();
    }

    boolean skipOldest(ConsumerRecord record) throws SQLException {
        return access.write(connection -> {
            Optional<StoredDeadLetter> oldest = oldest(connection, record);
            return oldest.isPresent()
                    && at(
                                            "UPDATE @failure SET skipped = 1",
                                            positionOf(oldest.get().chunk()))
                                    .update(connection)
                            > 0;
        });
    }

    void clear(Connection connection) throws SQLException {
        sql.of("DELETE FROM @failure WHERE consumer = ?", consumer).update(connection);
    }

    private Fragment at(String statement, LogPosition position) {
        return sql.of(statement + AT, consumer, position.epoch(), position.transaction(), position.ordinal());
    }
}

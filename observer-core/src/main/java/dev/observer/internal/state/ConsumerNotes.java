package dev.observer.internal.state;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What an operator and the instance that runs a consumer leave for each other: the events that it is failing on, which the
 * operator may mark to be skipped, the tables that it is to be sent again, its destination, and
 * what its exclusions have matched.
 *
 * <p>They are rows of the table of dead letters, under names that no consumer can have. So format 1 has room for them, and
 * its instances do not see them.
 */
public final class ConsumerNotes {

    private final String table;
    private final StoreSql sql;
    private final Fragment failing;
    private final Fragment resending;
    private final Fragment destination;
    private final Fragment excluding;
    private final Fragment without;

    ConsumerNotes(String table, String consumer, StoreSql sql) {
        this.sql = sql;
        this.table = table;
        this.failing = Fragment.value("failing:" + consumer);
        this.resending = Fragment.value("resnapshot:" + consumer);
        this.destination = Fragment.value("destination:" + consumer);
        this.excluding = Fragment.value("excluding:" + consumer);
        this.without = Fragment.value("without:" + consumer);
    }

    /** A request for a snapshot of some tables, which are given as a list of patterns. */
    public record Resnapshot(long id, String tables) {}

    /** The place that a chunk is stored under. */
    public static LogPosition positionOf(Chunk chunk) {
        return new LogPosition(
                chunk.epoch(), chunk.transaction(), chunk.lastEntry().ordinal());
    }

    public int noteFailure(Connection connection, Chunk chunk, String error) throws SQLException {
        return insert(connection, failing, positionOf(chunk), ChunkCodec.encode(chunk), error);
    }

    /** The oldest failure at such a place. The events of the others are not fetched. */
    Optional<ConsumerStore.StoredDeadLetter> firstFailure(Connection connection, Predicate<LogPosition> wanted)
            throws SQLException {
        List<LogPosition> positions = skipped(connection).keySet().stream()
                .filter(wanted)
                .sorted(Comparator.comparingLong(LogPosition::transaction).thenComparingLong(LogPosition::ordinal))
                .toList();
        for (LogPosition position : positions) {
            List<ConsumerStore.StoredDeadLetter> found = Fragment.of(
                            "SELECT ", ParkedEvents.COLUMNS, " FROM ", table, failureAt(position))
                    .query(connection, ParkedEvents::read);
            if (!found.isEmpty()) {
                return Optional.of(found.get(0));
            }
        }
        return Optional.empty();
    }

    /** The places of the failures, each with whether it is to be skipped. */
    public Map<LogPosition, Boolean> skipped(Connection connection) throws SQLException {
        return Fragment.of("SELECT epoch, tx, ordinal, due FROM ", table, " WHERE consumer = ", failing)
                .query(
                        connection,
                        row -> Map.entry(
                                new LogPosition(row.getLong(1), row.getLong(2), row.getLong(3)), row.getInt(4) != 0))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    int skipFailure(Connection connection, LogPosition position) throws SQLException {
        return Fragment.of("UPDATE ", table, " SET due = 1", failureAt(position))
                .update(connection);
    }

    public int forgetFailure(Connection connection, LogPosition position) throws SQLException {
        return Fragment.of("DELETE FROM ", table, failureAt(position)).update(connection);
    }

    private Fragment failureAt(LogPosition position) {
        return Fragment.of(" WHERE consumer = ", failing, " AND (epoch, tx, ordinal) = (", values(position), ")");
    }

    int forgetFailures(Connection connection) throws SQLException {
        return Fragment.of("DELETE FROM ", table, " WHERE consumer = ", failing).update(connection);
    }

    public int requestResnapshot(Connection connection, String tables) throws SQLException {
        return insert(connection, resending, new LogPosition(0, LetterIds.nextTime(), 0), new byte[1], tables);
    }

    public List<Resnapshot> resnapshots(Connection connection) throws SQLException {
        return Fragment.of("SELECT tx, error FROM ", table, " WHERE consumer = ", resending)
                .query(connection, row -> new Resnapshot(row.getLong(1), row.getString(2)));
    }

    public int forgetResnapshots(Connection connection, List<Resnapshot> done) throws SQLException {
        return Fragment.batch(
                connection,
                done.stream()
                        .map(request -> Fragment.of(
                                "DELETE FROM ",
                                table,
                                " WHERE consumer = ",
                                resending,
                                " AND tx = ",
                                Fragment.value(request.id())))
                        .toList());
    }

    /** That of the last instance to declare one. */
    public Optional<String> destination(Connection connection) throws SQLException {
        return text(connection, destination);
    }

    void noteDestination(Connection connection, String text) throws SQLException {
        note(connection, destination, text);
    }

    /** What a replica's {@code exclude-columns} matched when it last looked. */
    public Optional<String> exclusions(Connection connection) throws SQLException {
        return text(connection, excluding);
    }

    public int noteExclusions(Connection connection, String text) throws SQLException {
        return note(connection, excluding, text);
    }

    /** The {@code observer.exclude-tables} of the last instance to run it. */
    public Optional<String> excludedTables(Connection connection) throws SQLException {
        return text(connection, without);
    }

    public int noteExcludedTables(Connection connection, String text) throws SQLException {
        return note(connection, without, text);
    }

    private Optional<String> text(Connection connection, Fragment kind) throws SQLException {
        return Fragment.of("SELECT error FROM ", table, " WHERE consumer = ", kind)
                .query(connection, row -> row.getString(1))
                .stream()
                .findFirst();
    }

    private int note(Connection connection, Fragment kind, String text) throws SQLException {
        return insert(connection, kind, new LogPosition(0, 0, 0), new byte[1], text);
    }

    int forgetAll(Connection connection) throws SQLException {
        return Fragment.of(
                        "DELETE FROM ",
                        table,
                        " WHERE consumer IN (",
                        failing,
                        ", ",
                        resending,
                        ", ",
                        destination,
                        ", ",
                        excluding,
                        ", ",
                        without,
                        ")")
                .update(connection);
    }

    private int insert(Connection connection, Fragment kind, LogPosition position, byte[] body, String text)
            throws SQLException {
        Fragment insert = Fragment.of(
                "INSERT INTO ",
                table,
                " (consumer, epoch, tx, ordinal, body, error, parked_at, due) VALUES (",
                kind,
                ", ",
                values(position),
                ", ",
                new Fragment("?, ?, ?, 0", List.of(body, text.replace('\0', ' '), System.currentTimeMillis())),
                ")");
        return sql.orUpdate(insert, ParkedEvents.KEY, "error").update(connection);
    }

    private static Fragment values(LogPosition position) {
        return new Fragment("?, ?, ?", List.of(position.epoch(), position.transaction(), position.ordinal()));
    }
}

package dev.observer.internal.state;

import dev.observer.DurableConsumers;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.state.ConsumerRecord.PausedBy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** The rows of the durable consumers, each with its cursor and its state. */
public final class ConsumerTable {

    private static final String COLUMNS = """
            c.name, c.token, c.revision, c.epoch, c.tx, c.ordinal, c.seen, c.declaration, c.takes_snapshots,
            c.snapshot_due, c.unsent, c.outdated, c.requested, c.snapshot_cursor, c.snapshot_step, c.state, c.reason, c.paused_by""";

    private final StateAccess access;
    private final StateSql sql;

    public ConsumerTable(StateAccess access) {
        this.access = access;
        this.sql = new StateSql(access);
    }

    /** A consumer's row, if it has one, and the log's epoch at the same moment. */
    public record Lookup(long epoch, @Nullable ConsumerRecord record) {}

    /** Every consumer's row by its name, and the log's epoch at the same moment. */
    public record Rows(long epoch, Map<String, ConsumerRecord> records) {}

    /** What an instance that runs a consumer leaves for the next. */
    public enum Note {
        /** The {@link ConsumerSpec#destination()} of the last instance to declare one. */
        DESTINATION("destination"),
        /** What a replica's {@code exclude-columns} matched when it last looked. */
        MATCHED_EXCLUSIONS("matched_exclusions"),
        /** The {@code observer.exclude-tables} of the last instance to run it. */
        EXCLUDED_TABLES("excluded_tables"),
        /** The ids of the snapshots that the relay to Kafka has begun, by table. */
        SNAPSHOT_IDS("snapshot_ids"),
        /** What an operator has yet to attend to. It is apart from the reason, so that it outlasts failures and pauses. */
        WARNING("warning"),
        /** The {@link ToldGaps}. */
        GAPS_TOLD("gaps_told");

        final String column;

        Note(String column) {
            this.column = column;
        }
    }

    public Optional<String> note(String name, Note note) throws SQLException {
        return access.read(connection -> note(connection, name, note));
    }

    private Optional<String> note(Connection connection, String name, Note note) throws SQLException {
        return sql
                .of(
                        "SELECT " + note.column + " FROM @consumer WHERE name = ? AND " + note.column + " IS NOT NULL",
                        name)
                .query(connection, row -> row.getString(1))
                .stream()
                .findFirst();
    }

    /** By the names of the consumers that have one. */
    public Map<String, String> notes(Note note) throws SQLException {
        return access
                .read(connection -> sql.of(
                                "SELECT name, " + note.column + " FROM @consumer WHERE " + note.column + " IS NOT NULL")
                        .query(connection, row -> Map.entry(row.getString(1), row.getString(2))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void setNote(String name, Note note, String text) throws SQLException {
        access.write(connection -> setNote(connection, name, note, text));
    }

    /** False if the record's token is void. */
    public boolean setNote(ConsumerRecord record, Note note, @Nullable String text) throws SQLException {
        return access.write(sql.of(
                        "UPDATE @consumer SET " + note.column + " = ? WHERE name = ? AND token = ?",
                        text,
                        record.name(),
                        record.token())::update)
                > 0;
    }

    private boolean setNote(Connection connection, String name, Note note, String text) throws SQLException {
        return set(connection, name, note.column + " = ?", text);
    }

    public Lookup lookUp(String name) throws SQLException {
        return join("c.name = ?", name).get(0);
    }

    public Rows lookUpAll() throws SQLException {
        List<Lookup> found = join("1 = 1");
        return new Rows(
                found.get(0).epoch(),
                found.stream()
                        .map(Lookup::record)
                        .filter(Objects::nonNull)
                        .collect(Collectors.toMap(ConsumerRecord::name, record -> record, (one, same) -> one)));
    }

    private List<Lookup> join(String condition, Object... arguments) throws SQLException {
        List<Lookup> found = access.read(connection -> sql.of(
                        "SELECT " + COLUMNS + ", m.epoch AS log_epoch FROM @meta m LEFT JOIN @consumer c ON "
                                + condition,
                        arguments)
                .query(
                        connection,
                        row -> new Lookup(row.getLong("log_epoch"), row.getString(1) == null ? null : record(row))));
        if (found.isEmpty()) {
            throw new SQLException("Table " + access.table("meta") + " has lost its row");
        }
        return found;
    }

    public @Nullable ConsumerRecord find(String name) throws SQLException {
        return access.read(connection -> Optional.ofNullable(find(connection, name)))
                .orElse(null);
    }

    public @Nullable ConsumerRecord find(Connection connection, String name) throws SQLException {
        return select(connection, "WHERE name = ?", name).stream().findFirst().orElse(null);
    }

    public List<ConsumerRecord> all() throws SQLException {
        return access.read(connection -> select(connection, "ORDER BY name"));
    }

    private List<ConsumerRecord> select(Connection connection, String rest, Object... arguments) throws SQLException {
        return sql.of("SELECT " + COLUMNS + " FROM @consumer c " + rest, arguments)
                .query(connection, ConsumerTable::record);
    }

    private static ConsumerRecord record(ResultSet row) throws SQLException {
        String pausedBy = row.getString("paused_by");
        return new ConsumerRecord(
                row.getString("name"),
                row.getLong("token"),
                row.getLong("revision"),
                new Bookmark(
                        new LogPosition(row.getLong("epoch"), row.getLong("tx"), row.getLong("ordinal")),
                        row.getString("seen")),
                new Declaration(
                        DeclaredFilter.decode(row.getString("declaration")), row.getInt("takes_snapshots") != 0),
                new StaleTables(
                                row.getInt("snapshot_due") != 0,
                                StaleTables.decode(row.getString("unsent")),
                                StaleTables.decode(row.getString("outdated")),
                                SnapshotCursor.decode(row.getString("snapshot_cursor")))
                        .plus(StaleTables.unsent(StaleTables.decode(row.getString("requested")))),
                row.getLong("snapshot_step"),
                DurableConsumers.State.valueOf(row.getString("state")),
                row.getString("reason"),
                pausedBy == null ? null : PausedBy.valueOf(pausedBy.toUpperCase(Locale.ROOT)));
    }

    public void save(ConsumerRecord record) throws SQLException {
        access.write(connection -> save(connection, record, false));
    }

    public void saveLater(ConsumerRecord record) throws SQLException {
        access.writeLater("cursor " + record.name(), connection -> save(connection, record, false));
    }

    /**
     * Saves records in one transaction, and those that are alike in one statement. Each counts only if it is further on
     * in the stored epoch, so it cannot undo what {@link #save} has stored meanwhile.
     */
    public void advanceLater(List<ConsumerRecord> records) throws SQLException {
        List<ConsumerRecord> sorted = records.stream()
                .sorted(Comparator.comparing(ConsumerRecord::name))
                .toList();
        Collection<List<ConsumerRecord>> groups = sorted.stream()
                .collect(Collectors.groupingBy(
                        record -> List.of(assignments(record), record.token()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values();
        access.writeLater("cursors " + sorted.stream().map(ConsumerRecord::name).toList(), connection -> {
            for (List<ConsumerRecord> alike : groups) {
                advance(connection, alike);
            }
            return true;
        });
    }

    private void advance(Connection connection, List<ConsumerRecord> alike) throws SQLException {
        ConsumerRecord first = alike.get(0);
        LogPosition position = first.position();
        Fragment.of(
                        assignments(first),
                        " WHERE name IN (",
                        Fragment.join(
                                ", ",
                                alike.stream()
                                        .map(record -> Fragment.value(record.name()))
                                        .toList()),
                        sql.of(
                                ") AND token = ? AND snapshot_step <= ? AND epoch = ? AND (tx, ordinal) < (?, ?)",
                                first.token(),
                                first.step(),
                                position.epoch(),
                                position.transaction(),
                                position.ordinal()))
                .update(connection);
    }

    /**
     * Saves the record, unless its token is void or the stored cursor is further on. With {@code mustAdvance} the same
     * cursor is refused too, so that a commit whose answer was lost cannot be repeated. After a revision it saves the
     * cursor alone, and not even that if it lies past a gap which nobody has been told of.
     */
    public boolean save(Connection connection, ConsumerRecord record, boolean mustAdvance) throws SQLException {
        return save(connection, record, mustAdvance, record.step());
    }

    /** Saves a record whose snapshot is one step further, unless that step has been saved already. */
    public boolean saveStep(Connection connection, ConsumerRecord record) throws SQLException {
        return save(connection, record, false, record.step() - 1);
    }

    private boolean save(Connection connection, ConsumerRecord record, boolean mustAdvance, long latestStep)
            throws SQLException {
        LogPosition position = record.position();
        PausedBy pausedBy = record.pausedBy();
        return Fragment.of(
                                assignments(record),
                                sql.of(
                                        " WHERE name = ? AND token = ? AND snapshot_step <= ? AND (epoch <> ? OR (tx, ordinal) "
                                                + (mustAdvance ? "<" : "<=") + " (?, ?))",
                                        record.name(),
                                        record.token(),
                                        latestStep,
                                        position.epoch(),
                                        position.transaction(),
                                        position.ordinal()),
                                pausedBy == null ? "" : sql.of(" AND revision = ?", record.revision()))
                        .update(connection)
                > 0;
    }

    private Fragment assignments(ConsumerRecord record) {
        LogPosition position = record.position();
        PausedBy pausedBy = record.pausedBy();
        return Fragment.of(
                sql.of(
                        "UPDATE @consumer SET " + access.sql().countSave()
                                + "epoch = ?, tx = ?, ordinal = ?, seen = ?, snapshot_due = ?, unsent = ?, outdated = ?",
                        position.epoch(),
                        position.transaction(),
                        position.ordinal(),
                        record.bookmark().seen(),
                        flag(record.stale().all()),
                        StaleTables.encode(record.stale().unsent()),
                        StaleTables.encode(record.stale().outdated())),
                new Fragment(
                        ", snapshot_cursor = ?, snapshot_step = ?",
                        Arrays.asList(SnapshotCursor.encode(record.stale().snapshot()), record.step())),
                // The record has taken in what was requested up to its revision.
                unlessRevised(record, "requested", null),
                unlessRevised(record, "state", record.state().name()),
                unlessRevised(record, "reason", record.reason()),
                unlessRevised(
                        record,
                        "paused_by",
                        pausedBy == null ? null : pausedBy.name().toLowerCase(Locale.ROOT)));
    }

    private static Fragment unlessRevised(ConsumerRecord record, String column, @Nullable String value) {
        return new Fragment(
                ", " + column + " = CASE revision WHEN ? THEN ? ELSE " + column + " END",
                Arrays.asList(record.revision(), value));
    }

    /** Voids the present token, so that its holder can save nothing more. False if there is no such consumer. */
    public boolean fence(Connection connection, String name) throws SQLException {
        return set(connection, name, "token = token + 1");
    }

    /**
     * Returns the first of {@code count} numbers above {@code floor} that none of the consumer's dead letters has had. The
     * row stays locked, so they are committed in order.
     */
    long numberLetters(Connection connection, String name, long floor, int count) throws SQLException {
        set(
                connection,
                name,
                "last_letter = CASE WHEN last_letter < ? THEN ? ELSE last_letter END + ?",
                floor,
                floor,
                count);
        return sql
                        .of("SELECT last_letter FROM @consumer WHERE name = ?", name)
                        .query(connection, row -> row.getLong(1) - count)
                        .stream()
                        .findFirst()
                        .orElse(floor)
                + 1;
    }

    boolean set(Connection connection, String name, String assignments, Object... values) throws SQLException {
        return sql.of(
                                "UPDATE @consumer SET " + assignments + " WHERE name = ?",
                                ObjectUtils.addObjectToArray(values, name))
                        .update(connection)
                > 0;
    }

    private static int flag(boolean value) {
        return value ? 1 : 0;
    }
}

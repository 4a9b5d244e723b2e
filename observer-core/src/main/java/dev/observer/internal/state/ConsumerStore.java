package dev.observer.internal.state;

import static java.util.Objects.requireNonNull;

import dev.observer.DurableConsumers;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** The tables of consumers and dead letters, whose SQL is the same on every database, but for {@link StoreSql}. */
public final class ConsumerStore {

    private static final String PAUSED_BY_OPERATOR = "an operator has paused it";

    /**
     * An action that leaves the cursor alone raises the token by this much. The holder starts again as after any other, but
     * can still save how far it got, and so repeats nothing.
     */
    static final long NUDGE = 1L << 32;

    private static final String COLUMNS =
            "c.name, c.token, c.epoch, c.tx, c.ordinal, c.seen, c.takes_snapshots, c.snapshot_due, c.state, c.reason, c.awaits_operator, c.tables";

    private final String meta;
    private final String consumers;
    private final String deadLetters;
    private final StoreSql dialect;

    /** The arguments are the tables' names as SQL. */
    public ConsumerStore(String meta, String consumers, String deadLetters) {
        this(meta, consumers, deadLetters, StoreSql.STANDARD);
    }

    public ConsumerStore(String meta, String consumers, String deadLetters, StoreSql dialect) {
        this.dialect = dialect;
        this.meta = meta;
        this.consumers = consumers;
        this.deadLetters = deadLetters;
    }

    StoreSql sql() {
        return dialect;
    }

    /** A parked chunk. */
    public record StoredDeadLetter(long id, Chunk chunk, String error, Instant parkedAt) {}

    /** A consumer's row, if it has one, and the log's epoch at the same moment. */
    public record Lookup(long epoch, @Nullable ConsumerRecord record) {}

    /** Stores the consumer as an instance declares it. That declaration is the newest from then on. */
    public boolean register(Connection connection, ConsumerSpec consumer, LogPosition defaultStart)
            throws SQLException {
        Declaration own = Declaration.of(consumer);
        redirect(connection, consumer);
        if (insert(connection, consumer, defaultStart)) {
            return true;
        }
        ConsumerRecord stored = find(connection, consumer.name());
        return stored != null && !stored.declaration().sameAs(own) && redeclare(connection, consumer.name(), own);
    }

    /** Puts an older declaration back, because no instance runs the stored one. */
    public boolean fallBack(Connection connection, ConsumerSpec consumer) throws SQLException {
        redirect(connection, consumer);
        return redeclare(connection, consumer.name(), Declaration.of(consumer));
    }

    /** Stores the consumer's destination, and stops an instance that runs it with another. */
    private void redirect(Connection connection, ConsumerSpec consumer) throws SQLException {
        ConsumerNotes notes = notes(consumer.name());
        String own = consumer.destination();
        if (!own.isEmpty() && !own.equals(notes.destination(connection).orElse(""))) {
            notes.noteDestination(connection, own);
            fence(connection, consumer.name());
        }
    }

    /** Notes that the stored declaration runs, and whether some of its changes were passed over before. */
    public boolean settle(Connection connection, ConsumerRecord record, boolean missed) throws SQLException {
        Declaration stored = record.declaration();
        return sql(
                                "UPDATE " + consumers + " SET token = token + 1, tables = ?"
                                        + (missed ? ", snapshot_due = 1" : "") + " WHERE name = ? AND tables = ?",
                                stored.settled().text(),
                                record.name(),
                                stored.text())
                        .update(connection)
                > 0;
    }

    private boolean redeclare(Connection connection, String name, Declaration own) throws SQLException {
        // The token first: that locks the row, so the cursor that is read next is the last that the former declaration
        // saves.
        ConsumerRecord former = fence(connection, name) ? find(connection, name) : null;
        if (former == null) {
            return false;
        }
        Declaration next = own.replacing(former.declaration(), former.position());
        boolean due = next.sameAs(former.declaration())
                ? former.snapshotDue()
                : next.snapshot()
                        || (former.snapshotDue() && !former.declaration().snapshot());
        return fenceAndSet(
                connection,
                name,
                ", tables = ?, takes_snapshots = ?, snapshot_due = ?",
                next.text(),
                next.snapshot() ? 1 : 0,
                due ? 1 : 0);
    }

    private boolean insert(Connection connection, ConsumerSpec consumer, LogPosition defaultStart) throws SQLException {
        int snapshot = consumer.snapshot() ? 1 : 0;
        LogPosition after = consumer.after() == null ? null : LogPosition.of(consumer.after());
        // From a position that the log does not have, it starts as it would with none.
        boolean given = after != null && defaultStart.covers(after);
        LogPosition start = given ? requireNonNull(after) : defaultStart;
        Fragment insert = sql(
                "INSERT INTO " + consumers
                        + " (name, tables, takes_snapshots, snapshot_due, epoch, tx, ordinal, seen, token, state, awaits_operator)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, '', 0, 'ACTIVE', 0)",
                consumer.name(),
                consumer.signature(),
                snapshot,
                given ? 0 : snapshot,
                start.epoch(),
                start.transaction(),
                start.ordinal());
        return dialect.orIgnore(insert, "name").update(connection) > 0;
    }

    public Lookup lookUp(Connection connection, String name) throws SQLException {
        return sql(
                        "SELECT " + COLUMNS + ", m.epoch FROM " + meta + " m LEFT JOIN " + consumers
                                + " c ON c.name = ?",
                        name)
                .query(connection, row -> new Lookup(row.getLong(13), row.getString(1) == null ? null : record(row)))
                .stream()
                .findFirst()
                .orElseThrow(() -> new SQLException("Table " + meta + " has lost its row"));
    }

    public @Nullable ConsumerRecord find(Connection connection, String name) throws SQLException {
        return select(connection, "WHERE name = ?", name).stream().findFirst().orElse(null);
    }

    /** Those that name this table. */
    public List<ConsumerRecord> wanting(Connection connection, String table) throws SQLException {
        return select(connection, "WHERE replace(tables, ?, '') <> tables", SqlText.quote(table));
    }

    public List<ConsumerRecord> all(Connection connection) throws SQLException {
        return select(connection, "ORDER BY name");
    }

    private List<ConsumerRecord> select(Connection connection, String rest, Object... arguments) throws SQLException {
        return sql("SELECT " + COLUMNS + " FROM " + consumers + " c " + rest, arguments)
                .query(connection, ConsumerStore::record);
    }

    private static ConsumerRecord record(ResultSet row) throws SQLException {
        return new ConsumerRecord(
                row.getString(1),
                row.getLong(2),
                new Bookmark(new LogPosition(row.getLong(3), row.getLong(4), row.getLong(5)), row.getString(6)),
                Declaration.parse(row.getString(12), row.getInt(7) != 0),
                row.getInt(8) != 0,
                DurableConsumers.State.valueOf(row.getString(9)),
                row.getString(10),
                row.getInt(11) != 0);
    }

    /**
     * Saves the record, unless its token is void or the stored cursor is further on. With {@code mustAdvance} the same
     * cursor is refused too, so that a commit whose answer was lost cannot be repeated. After {@link #nudge} it saves the cursor alone, and
     * not even that if it lies past a gap which nobody has been told of.
     */
    public boolean save(Connection connection, ConsumerRecord record, boolean mustAdvance) throws SQLException {
        LogPosition position = record.position();
        return sql(
                                "UPDATE " + consumers
                                        + " SET " + dialect.countSave()
                                        + "epoch = ?, tx = ?, ordinal = ?, seen = ?, snapshot_due = ?,"
                                        + " state = CASE token WHEN ? THEN ? ELSE state END,"
                                        + " reason = CASE token WHEN ? THEN ? ELSE reason END,"
                                        + " awaits_operator = CASE token WHEN ? THEN ? ELSE awaits_operator END"
                                        + " WHERE name = ? AND "
                                        + (record.awaitsOperator() ? "token - ?" : "(token - ?) % " + NUDGE)
                                        + " = 0 AND (epoch <> ? OR (tx, ordinal) "
                                        + (mustAdvance ? "<" : "<=") + " (?, ?))",
                                position.epoch(),
                                position.transaction(),
                                position.ordinal(),
                                record.bookmark().seen(),
                                record.snapshotDue() ? 1 : 0,
                                record.token(),
                                record.state().name(),
                                record.token(),
                                record.reason(),
                                record.token(),
                                record.awaitsOperator() ? 1 : 0,
                                record.name(),
                                record.token(),
                                position.epoch(),
                                position.transaction(),
                                position.ordinal())
                        .update(connection)
                > 0;
    }

    /** Voids the present token, so that its holder can save nothing more. False if there is no such consumer. */
    public boolean fence(Connection connection, String name) throws SQLException {
        return fenceAndSet(connection, name, "");
    }

    /** Has the holder start again, and so look at what an operator has left for it. */
    public boolean nudge(Connection connection, String name) throws SQLException {
        return sql("UPDATE " + consumers + " SET token = token + " + NUDGE + " WHERE name = ?", name)
                        .update(connection)
                > 0;
    }

    /** A gap that has paused it already stays in the reason. MySQL assigns from left to right, so the flag comes last. */
    public boolean pause(Connection connection, String name) throws SQLException {
        return sql(
                                "UPDATE " + consumers + " SET token = token + " + NUDGE
                                        + ", state = 'PAUSED',"
                                        + " reason = ? || CASE awaits_operator WHEN 0 THEN '' ELSE coalesce(', and ' || reason, '') END,"
                                        + " awaits_operator = 1 WHERE name = ? AND coalesce(reason, '') NOT LIKE ?",
                                PAUSED_BY_OPERATOR,
                                name,
                                PAUSED_BY_OPERATOR + "%")
                        .update(connection)
                > 0;
    }

    /** Ends any pause. False if there was none. */
    public boolean resume(Connection connection, String name) throws SQLException {
        return activate(connection, "name = ? AND state = 'PAUSED'", name);
    }

    /** Ends a back-off, and any pause but an operator's. */
    public boolean retry(Connection connection, String name) throws SQLException {
        return activate(connection, "name = ? AND coalesce(reason, '') NOT LIKE ?", name, PAUSED_BY_OPERATOR + "%");
    }

    private boolean activate(Connection connection, String condition, Object... values) throws SQLException {
        return sql(
                                "UPDATE " + consumers + " SET token = token + " + NUDGE
                                        + ", state = 'ACTIVE', reason = NULL, awaits_operator = 0 WHERE " + condition,
                                values)
                        .update(connection)
                > 0;
    }

    public boolean resumeAfter(Connection connection, String name, LogPosition position) throws SQLException {
        retry(connection, name);
        notes(name).forgetFailures(connection);
        return fenceAndSet(
                connection,
                name,
                ", snapshot_due = 0, seen = '', epoch = ?, tx = ?, ordinal = ?",
                position.epoch(),
                position.transaction(),
                position.ordinal());
    }

    public boolean resumeWithSnapshot(Connection connection, String name) throws SQLException {
        retry(connection, name);
        return fenceAndSet(connection, name, ", snapshot_due = 1");
    }

    public ConsumerNotes notes(String name) {
        return new ConsumerNotes(deadLetters, name, dialect);
    }

    ParkedEvents parked(String name) {
        return new ParkedEvents(deadLetters, name, notes(name));
    }

    private boolean fenceAndSet(Connection connection, String name, String assignments, Object... values)
            throws SQLException {
        return sql(
                                "UPDATE " + consumers + " SET token = token + 1" + assignments + " WHERE name = ?",
                                ObjectUtils.addObjectToArray(values, name))
                        .update(connection)
                > 0;
    }

    public boolean remove(Connection connection, String name) throws SQLException {
        notes(name).forgetAll(connection);
        sql("DELETE FROM " + deadLetters + " WHERE consumer = ?", name).update(connection);
        return sql("DELETE FROM " + consumers + " WHERE name = ?", name).update(connection) > 0;
    }

    public int park(Connection connection, String name, Chunk chunk, String error) throws SQLException {
        Fragment insert = sql(
                "INSERT INTO " + deadLetters
                        + " (consumer, epoch, tx, ordinal, body, error, parked_at, due) SELECT name, ?, ?, ?, ?, ?, ?, 0 FROM "
                        + consumers + " WHERE name = ?",
                chunk.epoch(),
                chunk.transaction(),
                chunk.lastEntry().ordinal(),
                ChunkCodec.encode(chunk),
                error.replace('\0', ' '),
                LetterIds.nextTime(),
                name);
        return dialect.orUpdate(insert, ParkedEvents.KEY, "error", "due").update(connection);
    }

    public boolean unpark(Connection connection, String name, Chunk chunk) throws SQLException {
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

    /** A few of those that are to be delivered again. */
    public List<StoredDeadLetter> dueLetters(Connection connection, String name) throws SQLException {
        return parked(name).due(connection);
    }

    private static Fragment sql(String text, @Nullable Object... arguments) {
        return new Fragment(text, Arrays.asList(arguments));
    }

    /** Stores a consumer. It must bear being run again. */
    public interface Registrar {

        /** {@code start} is where a new consumer starts. */
        boolean store(Connection connection, LogPosition start) throws SQLException;
    }

    /** Stores a consumer as it is declared. */
    public Registrar registrar(ConsumerSpec consumer) {
        return (connection, start) -> register(connection, consumer, start);
    }
}

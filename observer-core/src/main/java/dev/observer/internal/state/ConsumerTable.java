package dev.observer.internal.state;

import static java.util.Objects.requireNonNull;

import dev.observer.DurableConsumers;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** The durable consumers: how each is declared, its cursor, and its state. */
public final class ConsumerTable {

    private static final String PAUSED_BY_OPERATOR = "an operator has paused it";

    /**
     * An action that leaves the cursor alone raises the token by this much. The holder starts again as after any other, but
     * can still save how far it got, and so repeats nothing.
     */
    static final long NUDGE = 1L << 32;

    private static final String COLUMNS =
            "c.name, c.token, c.epoch, c.tx, c.ordinal, c.seen, c.takes_snapshots, c.snapshot_due, c.state, c.reason, c.awaits_operator, c.tables";

    private final StateAccess access;
    private final Statements sql;

    public ConsumerTable(StateAccess access) {
        this.access = access;
        this.sql = Statements.on(access);
    }

    /** A consumer's row, if it has one, and the log's epoch at the same moment. */
    public record Lookup(long epoch, @Nullable ConsumerRecord record) {}

    /** What an instance that runs a consumer leaves for the next. */
    public enum Note {
        /** The {@link ConsumerSpec#destination()} of the last instance to declare one. */
        DESTINATION("destination:"),
        /** What a replica's {@code exclude-columns} matched when it last looked. */
        MATCHED_EXCLUSIONS("excluding:"),
        /** The {@code observer.exclude-tables} of the last instance to run it. */
        EXCLUDED_TABLES("without:");

        private final String column;

        Note(String column) {
            this.column = column;
        }
    }

    /** Stores the consumer as this instance declares it. That declaration is the newest from then on. */
    public void register(ConsumerSpec consumer) throws SQLException {
        access.register(consumer, registrar(consumer));
    }

    /** The same, with this start if it has no row. */
    public void register(ConsumerSpec consumer, LogPosition start) throws SQLException {
        access.register(consumer, (connection, ignored) -> registrar(consumer).store(connection, start));
    }

    /** The work of {@link #register}, for a database that does it while it installs its log. */
    public StateAccess.Registrar registrar(ConsumerSpec consumer) {
        return (connection, start) -> {
            boolean inserted = insert(connection, consumer, start);
            redirect(connection, consumer);
            ConsumerRecord stored = inserted ? null : find(connection, consumer.name());
            return inserted
                    || (stored != null
                            && !stored.declaration().sameAs(Declaration.of(consumer))
                            && redeclare(connection, consumer));
        };
    }

    /** Puts an older declaration back, because no instance runs the stored one. */
    public void fallBack(ConsumerSpec consumer) throws SQLException {
        access.register(consumer, (connection, start) -> {
            redirect(connection, consumer);
            return redeclare(connection, consumer);
        });
    }

    private boolean insert(Connection connection, ConsumerSpec consumer, LogPosition defaultStart) throws SQLException {
        LogPosition after = consumer.after() == null ? null : LogPosition.of(consumer.after());
        // From a position that the log does not have, it starts as it would with none.
        boolean given = after != null && defaultStart.covers(after);
        LogPosition start = given ? requireNonNull(after) : defaultStart;
        Fragment insert = sql.of(
                "INSERT INTO @consumer (name, tables, takes_snapshots, snapshot_due, epoch, tx, ordinal, seen, token, state, awaits_operator) VALUES (?, ?, ?, ?, ?, ?, ?, '', 0, 'ACTIVE', 0)",
                consumer.name(),
                consumer.signature(),
                flag(consumer.snapshot()),
                flag(consumer.snapshot() && !given),
                start.epoch(),
                start.transaction(),
                start.ordinal());
        return access.sql().orIgnore(insert, "name").update(connection) > 0;
    }

    /** Stores the consumer's destination, and stops an instance that runs it with another. */
    private void redirect(Connection connection, ConsumerSpec consumer) throws SQLException {
        String own = consumer.destination();
        if (!own.isEmpty()
                && !own.equals(
                        note(connection, consumer.name(), Note.DESTINATION).orElse(""))) {
            setNote(connection, consumer.name(), Note.DESTINATION, own);
            fence(connection, consumer.name());
        }
    }

    private boolean redeclare(Connection connection, ConsumerSpec consumer) throws SQLException {
        String name = consumer.name();
        // The token first: that locks the row, so what is read next is the last that the former declaration saves.
        ConsumerRecord former = fence(connection, name) ? find(connection, name) : null;
        if (former == null) {
            return false;
        }
        Declaration next = Declaration.of(consumer).replacing(former.declaration(), former.position());
        boolean due = next.sameAs(former.declaration())
                ? former.snapshotDue()
                : next.snapshot()
                        || (former.snapshotDue() && !former.declaration().snapshot());
        return set(
                connection,
                name,
                "tables = ?, takes_snapshots = ?, snapshot_due = ?",
                next.text(),
                flag(next.snapshot()),
                flag(due));
    }

    /** Notes that the stored declaration runs, and whether some of its changes were passed over before. */
    public boolean settle(ConsumerRecord record, boolean missed) throws SQLException {
        return access.write(connection -> settle(connection, record, missed));
    }

    private boolean settle(Connection connection, ConsumerRecord record, boolean missed) throws SQLException {
        Declaration stored = record.declaration();
        return sql.of(
                                "UPDATE @consumer SET token = token + 1, tables = ?"
                                        + (missed ? ", snapshot_due = 1" : "") + " WHERE name = ? AND tables = ?",
                                stored.settled().text(),
                                record.name(),
                                stored.text())
                        .update(connection)
                > 0;
    }

    /** Sets {@link Note#EXCLUDED_TABLES}. With {@code lifted}, the former ones hid changes that the consumer wants. */
    public void excludeTables(ConsumerRecord record, String tables, boolean lifted) throws SQLException {
        access.write(connection -> (!lifted || settle(connection, record, true))
                && setNote(connection, record.name(), Note.EXCLUDED_TABLES, tables));
    }

    public Optional<String> note(String name, Note note) throws SQLException {
        return access.read(connection -> note(connection, name, note));
    }

    private Optional<String> note(Connection connection, String name, Note note) throws SQLException {
        return sql
                .of("SELECT error FROM @dead_letter WHERE consumer = ?", note.column + name)
                .query(connection, row -> row.getString(1))
                .stream()
                .findFirst();
    }

    public void setNote(String name, Note note, String text) throws SQLException {
        access.write(connection -> setNote(connection, name, note, text));
    }

    private boolean setNote(Connection connection, String name, Note note, String text) throws SQLException {
        return access.sql()
                        .orUpdate(
                                sql.of(
                                        "INSERT INTO @dead_letter (consumer, epoch, tx, ordinal, body, error, parked_at, due) VALUES (?, 0, 0, 0, ?, ?, ?, 0)",
                                        note.column + name,
                                        new byte[1],
                                        text,
                                        System.currentTimeMillis()),
                                "consumer, epoch, tx, ordinal",
                                "error")
                        .update(connection)
                > 0;
    }

    public Lookup lookUp(String name) throws SQLException {
        return access
                .read(connection -> sql.of(
                                "SELECT " + COLUMNS
                                        + ", m.epoch AS log_epoch FROM @meta m LEFT JOIN @consumer c ON c.name = ?",
                                name)
                        .query(
                                connection,
                                row -> new Lookup(
                                        row.getLong("log_epoch"), row.getString(1) == null ? null : record(row))))
                .stream()
                .findFirst()
                .orElseThrow(() -> new SQLException("Table " + access.table("meta") + " has lost its row"));
    }

    public @Nullable ConsumerRecord find(String name) throws SQLException {
        return access.read(connection -> Optional.ofNullable(find(connection, name)))
                .orElse(null);
    }

    public @Nullable ConsumerRecord find(Connection connection, String name) throws SQLException {
        return select(connection, "WHERE name = ?", name).stream().findFirst().orElse(null);
    }

    /** Those that name this table. */
    public List<ConsumerRecord> wanting(String table) throws SQLException {
        return access.read(
                connection -> select(connection, "WHERE replace(tables, ?, '') <> tables", SqlText.quote(table)));
    }

    public List<ConsumerRecord> all() throws SQLException {
        return access.read(connection -> select(connection, "ORDER BY name"));
    }

    private List<ConsumerRecord> select(Connection connection, String rest, Object... arguments) throws SQLException {
        return sql.of("SELECT " + COLUMNS + " FROM @consumer c " + rest, arguments)
                .query(connection, ConsumerTable::record);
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

    public void save(ConsumerRecord record) throws SQLException {
        access.write(connection -> save(connection, record, false));
    }

    public void saveLater(ConsumerRecord record) throws SQLException {
        access.writeLater("cursor " + record.name(), connection -> save(connection, record, false));
    }

    /**
     * Saves the record, unless its token is void or the stored cursor is further on. With {@code mustAdvance} the same
     * cursor is refused too, so that a commit whose answer was lost cannot be repeated. After {@link #revise} it saves the
     * cursor alone, and not even that if it lies past a gap which nobody has been told of.
     */
    public boolean save(Connection connection, ConsumerRecord record, boolean mustAdvance) throws SQLException {
        LogPosition position = record.position();
        return sql.of(
                                "UPDATE @consumer SET " + access.sql().countSave()
                                        + "epoch = ?, tx = ?, ordinal = ?, seen = ?, snapshot_due = ?,"
                                        + " state = CASE token WHEN ? THEN ? ELSE state END,"
                                        + " reason = CASE token WHEN ? THEN ? ELSE reason END,"
                                        + " awaits_operator = CASE token WHEN ? THEN ? ELSE awaits_operator END"
                                        + " WHERE name = ? AND "
                                        + (record.awaitsOperator() ? "token - ?" : "(token - ?) % " + NUDGE)
                                        + " = 0 AND (epoch <> ? OR (tx, ordinal) " + (mustAdvance ? "<" : "<=")
                                        + " (?, ?))",
                                position.epoch(),
                                position.transaction(),
                                position.ordinal(),
                                record.bookmark().seen(),
                                flag(record.snapshotDue()),
                                record.token(),
                                record.state().name(),
                                record.token(),
                                record.reason(),
                                record.token(),
                                flag(record.awaitsOperator()),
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
        return set(connection, name, "token = token + 1");
    }

    /** Has the holder start again, and so look at what an operator has left for it. */
    boolean revise(Connection connection, String name) throws SQLException {
        return set(connection, name, "token = token + " + NUDGE);
    }

    /** A gap that has paused it already stays in the reason. False if an operator has paused it already. */
    public boolean pause(String name) throws SQLException {
        // MySQL assigns from left to right, so the reason comes before what it depends on.
        return access.write(sql.of(
                        "UPDATE @consumer SET token = token + " + NUDGE + ", state = 'PAUSED',"
                                + " reason = ? || CASE awaits_operator WHEN 0 THEN '' ELSE coalesce(', and ' || reason, '') END,"
                                + " awaits_operator = 1 WHERE name = ? AND coalesce(reason, '') NOT LIKE ?",
                        PAUSED_BY_OPERATOR,
                        name,
                        PAUSED_BY_OPERATOR + "%")::update)
                > 0;
    }

    /** Ends any pause. False if there was none. */
    public boolean resume(String name) throws SQLException {
        return access.write(connection -> activate(connection, name, "state = 'PAUSED'"));
    }

    /** Ends a back-off, and any pause but an operator's. */
    boolean retry(Connection connection, String name) throws SQLException {
        return activate(connection, name, "coalesce(reason, '') NOT LIKE '" + PAUSED_BY_OPERATOR + "%'");
    }

    private boolean activate(Connection connection, String name, String condition) throws SQLException {
        return sql.of(
                                "UPDATE @consumer SET token = token + " + NUDGE
                                        + ", state = 'ACTIVE', reason = NULL, awaits_operator = 0 WHERE name = ? AND "
                                        + condition,
                                name)
                        .update(connection)
                > 0;
    }

    public boolean resumeAfter(String name, LogPosition position) throws SQLException {
        return access.write(connection -> {
            retry(connection, name);
            new FailureTable(access, name).clear(connection);
            return set(
                    connection,
                    name,
                    "token = token + 1, snapshot_due = 0, seen = '', epoch = ?, tx = ?, ordinal = ?",
                    position.epoch(),
                    position.transaction(),
                    position.ordinal());
        });
    }

    public boolean resumeWithSnapshot(String name) throws SQLException {
        return access.write(connection -> {
            retry(connection, name);
            return set(connection, name, "token = token + 1, snapshot_due = 1");
        });
    }

    /** With all that is stored for it. */
    public void remove(String name) throws SQLException {
        access.unregister(name, connection -> {
            boolean removed =
                    sql.of("DELETE FROM @consumer WHERE name = ?", name).update(connection) > 0;
            for (Note note : Note.values()) {
                sql.of("DELETE FROM @dead_letter WHERE consumer = ?", note.column + name)
                        .update(connection);
            }
            new FailureTable(access, name).clear(connection);
            new SnapshotRequestTable(access, name).clear(connection);
            new DeadLetterTable(access, name).clear(connection);
            return removed;
        });
    }

    private boolean set(Connection connection, String name, String assignments, Object... values) throws SQLException {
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

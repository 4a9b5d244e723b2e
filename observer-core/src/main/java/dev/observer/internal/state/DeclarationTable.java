package dev.observer.internal.state;

import static java.util.Objects.requireNonNull;

import dev.observer.Position;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How each consumer is declared, and what remains to be done about the declarations that it has had before. */
public final class DeclarationTable {

    /** It marks the consumers that no application has yet become ready with, and that no other process knows. */
    private static final String PROCESS = UUID.randomUUID().toString();

    private final StateAccess access;
    private final StateSql sql;
    private final ConsumerTable consumers;

    public DeclarationTable(StateAccess access) {
        this.access = access;
        this.sql = new StateSql(access);
        this.consumers = new ConsumerTable(access);
    }

    /**
     * A consumer's past.
     *
     * @param earlier the filters of all declarations before those
     * @param replaced the declarations since it last ran, oldest first and without the present one
     * @param addedAt where the log ended when the present one's release began to start, if that is known
     * @param excludedTables the {@code observer.exclude-tables} with which it last ran
     */
    public record History(
            Declaration earlier,
            List<Declaration> replaced,
            @Nullable LogPosition addedAt,
            String excludedTables,
            @Nullable Backfill backfill) {}

    /** Stores the consumer if it is new. Another declaration of it stays in force, with its claims. */
    public void introduce(ConsumerSpec consumer) throws SQLException {
        access.register(consumer, registrar(consumer));
    }

    /** The same, with this start if it has no row. */
    public void introduce(ConsumerSpec consumer, LogPosition start) throws SQLException {
        access.register(consumer, (connection, ignored) -> introduce(connection, consumer, start, null));
    }

    /** The work of {@link #introduce}, for a database that does it while it installs its log. */
    public StateAccess.Registrar registrar(ConsumerSpec consumer) {
        return (connection, start) -> introduce(connection, consumer, start, PROCESS);
    }

    private boolean introduce(Connection connection, ConsumerSpec consumer, LogPosition start, @Nullable String creator)
            throws SQLException {
        if (insert(connection, consumer, start, creator)) {
            return true;
        }
        sql.of("UPDATE @consumer SET created_by = NULL WHERE name = ? AND created_by <> ?", consumer.name(), PROCESS)
                .update(connection);
        boolean stored = isStored(connection, consumer);
        if (!stored) {
            noteStart(connection, consumer, start);
        }
        return stored;
    }

    private void noteStart(Connection connection, ConsumerSpec consumer, LogPosition start) throws SQLException {
        sql.of(
                        "UPDATE @consumer SET added_at = ? WHERE name = ? AND added_at IS NULL",
                        start.position().toString(),
                        consumer.name())
                .update(connection);
    }

    private boolean insert(
            Connection connection, ConsumerSpec consumer, LogPosition defaultStart, @Nullable String creator)
            throws SQLException {
        LogPosition after = consumer.after() == null ? null : LogPosition.of(consumer.after());
        // From a position that the log does not have, it starts as it would with none.
        boolean given = after != null && defaultStart.covers(after);
        LogPosition start = given ? requireNonNull(after) : defaultStart;
        Fragment insert = sql.of(
                """
                INSERT INTO @consumer (name, declaration, destination, created_by, takes_snapshots, snapshot_due,
                    epoch, tx, ordinal, left_out, seen, token, state)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', '', 0, 'ACTIVE')""",
                consumer.name(),
                DeclaredFilter.encode(Declaration.of(consumer).filters()),
                consumer.destination(),
                creator,
                consumer.snapshot() ? 1 : 0,
                consumer.snapshot() && !given ? 1 : 0,
                start.epoch(),
                start.transaction(),
                start.ordinal());
        return access.sql().orIgnore(insert, "name").update(connection) > 0;
    }

    /** Whether the stored declaration is this one. */
    public boolean isStored(ConsumerSpec consumer) throws SQLException {
        return access.read(connection -> isStored(connection, consumer));
    }

    private boolean isStored(Connection connection, ConsumerSpec consumer) throws SQLException {
        ConsumerRecord stored = consumers.find(connection, consumer.name());
        return stored != null
                && stored.declaration().sameAs(Declaration.of(consumer))
                && column(connection, consumer.name(), "destination").equals(consumer.destination());
    }

    private String column(Connection connection, String name, String column) throws SQLException {
        return String.join(
                "",
                sql.of("SELECT coalesce(" + column + ", '') FROM @consumer WHERE name = ?", name)
                        .query(connection, row -> row.getString(1)));
    }

    /** Puts this declaration in force, and stops an instance that runs the consumer with another. */
    public void replace(ConsumerSpec consumer) throws SQLException {
        access.register(consumer, (connection, start) -> {
            String name = consumer.name();
            // The token first: that locks the row, so what is read next is the last that the former declaration saves.
            ConsumerRecord former = consumers.fence(connection, name) ? consumers.find(connection, name) : null;
            if (former == null) {
                return insert(connection, consumer, start, null);
            }
            noteStart(connection, consumer, start);
            boolean due = former.declaration().snapshot() == consumer.snapshot()
                    ? former.stale().all()
                    : consumer.snapshot();
            sql.of(
                            "UPDATE @consumer SET declaration = ?, destination = ?, replaced = ?, takes_snapshots = ?, snapshot_due = ? WHERE name = ?",
                            DeclaredFilter.encode(Declaration.of(consumer).filters()),
                            consumer.destination(),
                            column(connection, name, "replaced")
                                    + DeclaredFilter.encode(former.declaration().filters()) + "\n",
                            consumer.snapshot() ? 1 : 0,
                            due ? 1 : 0,
                            name)
                    .update(connection);
            return true;
        });
    }

    /** Null if there is no such consumer. */
    public @Nullable History history(String name) throws SQLException {
        List<History> found = access.read(connection -> sql.of(
                        "SELECT left_out, coalesce(replaced, ''), added_at, coalesce(excluded_tables, ''), backfill FROM @consumer WHERE name = ?",
                        name)
                .query(
                        connection,
                        row -> new History(
                                declaration(row.getString(1)),
                                row.getString(2)
                                        .lines()
                                        .map(DeclarationTable::declaration)
                                        .toList(),
                                row.getString(3) == null ? null : LogPosition.of(Position.parse(row.getString(3))),
                                row.getString(4),
                                Backfill.decode(row.getString(5)))));
        return found.isEmpty() ? null : found.get(0);
    }

    private static Declaration declaration(String filters) {
        return new Declaration(DeclaredFilter.decode(filters), false);
    }

    /**
     * Stores what follows from the history, unless the record's token is void; and voids it.
     *
     * @param backfill it starts at the history's {@code addedAt}
     */
    public void settle(
            ConsumerRecord record,
            History history,
            String excludedTables,
            Collection<TableName> unsent,
            @Nullable Backfill backfill)
            throws SQLException {
        List<DeclaredFilter> earlier = Stream.concat(Stream.of(history.earlier()), history.replaced().stream())
                .flatMap(declaration -> declaration.filters().stream())
                .distinct()
                .toList();
        LogPosition from = backfill == null ? null : history.addedAt();
        access.write(Fragment.of(
                sql.of(
                        "UPDATE @consumer SET token = token + 1, replaced = NULL, added_at = NULL, left_out = ?, excluded_tables = ?, requested = coalesce(requested || ', ', '') || ?",
                        DeclaredFilter.encode(earlier),
                        excludedTables,
                        StaleTables.encode(unsent)),
                backfill == null || from == null
                        ? ""
                        : sql.of(
                                ", backfill = ?, tx = ?, ordinal = ?",
                                backfill.encode(),
                                from.transaction(),
                                from.ordinal()),
                sql.of(" WHERE name = ? AND token = ?", record.name(), record.token()))::update);
    }

    /** The application is ready, so the consumers that it has added stay, whatever becomes of it. */
    public void confirm() throws SQLException {
        access.writeLater(
                "confirm", sql.of("UPDATE @consumer SET created_by = NULL WHERE created_by = ?", PROCESS)::update);
    }

    /** Undoes {@link #introduce} for a start-up that has failed. True if the consumer is to be removed. */
    public boolean withdraw(String name) throws SQLException {
        return access.write(connection -> {
            sql.of("UPDATE @consumer SET added_at = NULL WHERE name = ? AND replaced IS NULL", name)
                    .update(connection);
            return column(connection, name, "created_by").equals(PROCESS);
        });
    }
}

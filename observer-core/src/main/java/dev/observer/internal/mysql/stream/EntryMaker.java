package dev.observer.internal.mysql.stream;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.mysql.binlog.BinlogEvent;
import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.binlog.Collations;
import dev.observer.internal.mysql.binlog.CommittedEvents;
import dev.observer.internal.mysql.binlog.QueryEvent;
import dev.observer.internal.mysql.binlog.RowsEvent;
import dev.observer.internal.mysql.binlog.TableMap;
import dev.observer.internal.mysql.cascade.Cascades;
import dev.observer.internal.mysql.cascade.ChildTables;
import dev.observer.internal.mysql.catalog.DdlParser;
import dev.observer.internal.mysql.catalog.PartitionRemoval;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.catalog.Tokens;
import dev.observer.internal.mysql.catalog.Writes;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.Checkpoint;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.relay.Decoded;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes entries of the log's events. From the rows of Observer's own tables it learns of claims, contexts and markers. */
final class EntryMaker implements CommittedEvents.Receiver {

    private static final int MOST_CACHED = 2000;
    private static final List<String> SIGNALLING = List.of("marker", "claim", "context");
    private static final Handler IGNORED = rows -> {};

    private final OwnTables own;
    private final Server server;
    private final Collations collations;
    private final KnownTables known;
    private final DecodedQueue output;
    private final UnloggedChanges unlogged;
    private final StatementWrites statements;

    /** Each statement repeats its tables' maps, so they are read only when they differ. */
    private final Map<Long, Mapped> tables = new HashMap<>();

    /** Schema changes that were found within the open transaction, and hold even if it is rolled back. */
    private final List<TableName> corrected = new ArrayList<>();

    private final EmptyPartitions emptyPartitions = new EmptyPartitions();

    private final Cascades cascades;
    private long cascadesVersion = -1;
    private Map<String, String> context = Map.of();
    private boolean awaited;

    private interface Handler {
        void read(RowsEvent rows) throws SQLException;
    }

    private record Mapped(BinlogEvent map, long version, Handler handler) {}

    EntryMaker(
            OwnTables own,
            Server server,
            Collations collations,
            KnownTables known,
            DecodedQueue output,
            UnloggedChanges unlogged,
            Cascades cascades) {
        this.cascades = cascades;
        this.unlogged = unlogged;
        this.statements = new StatementWrites(own, known, () -> children().reach());
        this.own = own;
        this.server = server;
        this.collations = collations;
        this.known = known;
        this.output = output;
    }

    @Override
    public void event(BinlogEvent event) throws SQLException {
        if (event.isTableMap()) {
            if (emptyPartitions.any()) {
                emptyPartitions.written(TableMap.name(event));
            }
            Mapped last = tables.get(TableMap.id(event));
            if (last == null
                    || last.version() != known.version()
                    || !Arrays.equals(last.map().body(), event.body())) {
                Handler handler = handler(event);
                tables.put(TableMap.id(event), new Mapped(event, known.version(), handler));
            }
            return;
        }
        RowsEvent rows = RowsEvent.of(event);
        Mapped table = rows == null ? null : tables.get(TableMap.id(event));
        if (rows == null || table == null) {
            lost("the binary log has an event of type " + event.type() + " that cannot be read");
        } else {
            table.handler().read(rows);
        }
    }

    @Override
    public boolean wants(BinlogEvent tableMap) throws SQLException {
        TableName name = TableMap.name(tableMap);
        return (name.schema().equals(own.schema()) && SIGNALLING.contains(name.table()))
                || !changedBy(name).isEmpty()
                || children().concerns(name);
    }

    @Override
    public boolean wants(QueryEvent statement) throws SQLException {
        Tokens tokens = Tokens.of(statement.sql(), statement.syntax());
        return !Writes.isWrite(tokens)
                || children().isNamedIn(statement.sql())
                || !statements.tablesOf(tokens, statement.schema()).isEmpty();
    }

    @Override
    public void leftOut(BinlogEvent tableMap) throws SQLException {
        children().forget(TableMap.name(tableMap));
        output.gap(
                changedBy(TableMap.name(tableMap)),
                "an XA transaction was committed that had been prepared before the table was observed");
    }

    /** The observed tables that a row of this one may change. */
    private List<TableName> changedBy(TableName name) throws SQLException {
        if (name.schema().equals(own.schema())) {
            return own.messages().stream()
                    .filter(message ->
                            own.stored(message).equals(name) && known.claims().observes(message))
                    .toList();
        }
        List<TableName> tables = new ArrayList<>(observes(name) ? List.of(name) : List.of());
        for (boolean deleted : server.logsCascades() ? List.<Boolean>of() : List.of(true, false)) {
            children().reach().below(name, deleted).stream()
                    .filter(known.claims()::observes)
                    .forEach(tables::add);
        }
        return tables;
    }

    /** Not another relay's log, or the two would relay each other's without end. Nor a namesake of a table of messages. */
    private boolean observes(TableName name) throws SQLException {
        if (!known.follows(name.schema())
                || !known.claims().observes(name)
                || own.naming().system().holdsMessages(name)) {
            return false;
        }
        TableDefinition shape = known.get(name);
        return shape == null || !OwnTables.isLog(name, shape.columns());
    }

    private Handler handler(BinlogEvent event) throws SQLException {
        TableName name = TableMap.name(event);
        if (name.schema().equals(own.schema())) {
            return ownHandler(name.table(), event);
        }
        boolean observed = observes(name);
        children().written(name);
        if (!observed && !children().concerns(name)) {
            return IGNORED;
        }
        TableMap map = LoggedTable.mapOf(event, collations, server);
        if (map != null && map.isSequence()) {
            return IGNORED;
        }
        TableRows entries = null;
        if (map != null && (observed || children().needsImagesOf(name))) {
            long before = known.version();
            TableDefinition shape = follower(event.seconds()).found(name, map.declaredColumns());
            if (observed && known.version() != before) {
                corrected.add(name);
            }
            entries = observed && !shape.versioned() ? TableRows.of(known, name, shape, map.key()) : null;
        }
        return handler(name, observed, map, entries);
    }

    /** {@code entries} is null if the table is not observed, or cannot be. */
    private Handler handler(TableName name, boolean observed, @Nullable TableMap map, @Nullable TableRows entries) {
        boolean needsImages = children().needsImagesOf(name);
        LoggedTable table = new LoggedTable(
                name, map, entries == null ? List.of() : entries.columns(), cascades, server.isMariadb());
        return rows -> {
            if (!observed && !needsImages && rows.operation() == Operation.INSERT) {
                return;
            }
            Instant at = DecodedQueue.timeOf(rows.event().seconds());
            boolean read = table.read(
                    rows,
                    row -> {
                        if (entries != null) {
                            entries.add(row, at, context, output);
                        }
                    },
                    new DerivedEntries(known, output, at, context));
            if (observed && (!read || entries == null)) {
                output.gap(List.of(name), TableRows.UNREADABLE);
            }
        };
    }

    private SchemaFollower follower(long seconds) {
        return new SchemaFollower(known, output, children(), DecodedQueue.timeOf(seconds));
    }

    /** As of the known tables. */
    ChildTables children() {
        if (cascadesVersion != known.version()) {
            cascades.tables().use(known.shapes(), known.claims()::observes);
            cascadesVersion = known.version();
        }
        return cascades.tables();
    }

    private Handler ownHandler(String table, BinlogEvent event) {
        TableName message = new TableName(own.naming().defaultSchema(), table);
        if (own.messages().contains(message) && known.claims().observes(message)) {
            TableMap map = LoggedTable.mapOf(event, collations, server);
            return handler(
                    message,
                    true,
                    map,
                    map == null
                            ? null
                            : new TableRows(
                                    map.columns(),
                                    Layout.of(message, map.columns(), map.key(), false),
                                    TableDefinition.EMPTY));
        }
        if (!SIGNALLING.contains(table)) {
            return IGNORED;
        }
        TableMap map = TableMap.of(event, collations, server.isMariadb());
        return rows -> {
            if (!rows.event().whole()) {
                lost("an event of the binary log is damaged, or too large for the heap");
                return;
            }
            List<@Nullable Object[]> images = new ArrayList<>();
            rows.read(map, new BitSet(), (before, after) -> images.add(after != null ? after : requireNonNull(before)));
            for (@Nullable Object[] row : images) {
                ownRow(table, rows.operation(), row);
            }
        };
    }

    private void ownRow(String table, Operation operation, @Nullable Object[] row) throws SQLException {
        if (table.equals("claim") && operation != Operation.UPDATE) {
            known.use(known.claims().with(text(row[0]), operation == Operation.INSERT ? (byte[]) row[1] : null));
        } else if (table.equals("context") && operation != Operation.DELETE) {
            if (Objects.equals(row[0], PartitionRemoval.Probe.CONNECTION_ID)) {
                emptyPartitions.note(PartitionRemoval.Probe.decode(text(row[1])));
            } else {
                context = Pairs.decode(text(row[1]));
            }
        } else if (table.equals("marker") && row[1] instanceof Long number && operation != Operation.DELETE) {
            // It is inserted when a dump is restored.
            boolean restored = operation == Operation.INSERT;
            boolean skipped = restored || number > output.marker() + 1;
            output.passMarker(restored ? number : Math.max(number, output.marker()));
            children().passMarker(output.marker());
            if (skipped) {
                lost("the binary log lacks some of the database's commits, as after a restore or a failover");
            }
            unlogged.atMarker();
            awaited = true;
        }
    }

    private static String text(@Nullable Object value) {
        return value instanceof byte[] bytes ? new String(bytes, StandardCharsets.UTF_8) : "";
    }

    @Override
    public void statement(QueryEvent statement, long seconds) throws SQLException {
        boolean harmless = emptyPartitions.removesOnlyThem(statement);
        known.lookAgain();
        Tokens tokens = Tokens.of(statement.sql(), statement.syntax());
        children().statement(statement.sql(), Writes.isWrite(tokens));
        if (Writes.isWrite(tokens)) {
            output.gap(statements.tablesOf(tokens, statement.schema()), StatementWrites.REASON);
            return;
        }
        if (!harmless) {
            DdlParser.parse(tokens, statement.schema(), follower(seconds));
        }
        output.gap(statements.after(tokens, statement.schema(), seconds), StatementWrites.REASON);
        unlogged.after(tokens, statement.schema(), seconds);
    }

    @Override
    public void lost(String reason) {
        children().forgetAll();
        output.gap(known.observed(), reason);
    }

    @Override
    public void rollBack() {
        children().forgetAll();
        cascades.cycles().clear();
        output.end(new Decoded.Rollback<>());
        output.gap(corrected, "its columns were changed in a way that the binary log does not show");
        context = Map.of();
    }

    @Override
    public void commit(BinlogPosition position, boolean newFile) {
        if (output.hasEntries() || awaited || newFile) {
            output.end(new Decoded.Commit<>(
                    new Checkpoint(position, output.marker(), known.shapes()), awaited || newFile));
        }
        context = Map.of();
        awaited = false;
        corrected.clear();
        cascades.cycles().clear();
        if (tables.size() > MOST_CACHED) {
            tables.clear();
        }
    }
}

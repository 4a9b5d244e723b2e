package dev.observer.internal.mysql.log;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.mysql.catalog.CatalogTable;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.Snapshots;
import dev.observer.internal.state.TableScan;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables as of a marker, from a view that lies between that and the one before. Where the log's rows between the two
 * cannot be laid over the view, as for a busy table without a key, a lock keeps writers out while it begins.
 */
public final class MysqlSnapshots implements Snapshots {

    /** For this long at most, at each attempt, writers queue behind a lock that waits for an open transaction. */
    private static final String BRIEFLY = "SET SESSION lock_wait_timeout = 1, innodb_lock_wait_timeout = 1";

    private static final int ATTEMPTS_WITHOUT_LOCK = 5;
    private static final int ATTEMPTS = 3;
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(1);
    private static final int READ_TIMEOUT_MILLIS = 600_000;
    private static final Set<Integer> DENIED = Set.of(1044, 1142);

    private final OwnTables own;
    private final MysqlConnector connector;
    private final MysqlConnection shared;
    private final Markers markers;
    private final MysqlChangeLog log;

    private record Watched(CatalogTable stored, Layout layout) {}

    public MysqlSnapshots(
            OwnTables own, MysqlConnector connector, MysqlConnection shared, Markers markers, MysqlChangeLog log) {
        this.own = own;
        this.connector = connector;
        this.shared = shared;
        this.markers = markers;
        this.log = log;
    }

    @Override
    public List<Layout> layouts(Selection selection) throws SQLException {
        return watched(selection).stream().map(Watched::layout).toList();
    }

    @Override
    public Map<TableName, List<String>> excludedByOthers(Selection selection) throws SQLException {
        return shared.call(connection -> {
            List<ColumnPattern> all = Claims.load(connection, own).exclusions();
            Map<TableName, List<String>> excluded = new HashMap<>();
            new StoredDefinitions(own).load(connection).forEach((table, shape) -> {
                List<String> lacking = new ArrayList<>(
                        shape.hiding(selection.hidden(), table, own.naming()).visible(selection.hidden()));
                lacking.removeAll(shape.visible(all));
                if (!lacking.isEmpty()) {
                    excluded.put(table, lacking);
                }
            });
            return excluded;
        });
    }

    @Override
    public Map<TableName, Set<ExcludedColumn>> columnsOf(List<ColumnPattern> entries) throws SQLException {
        return shared.call(new StoredDefinitions(own)::load).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        table -> table.getValue()
                                .excludedAs(table.getKey())
                                .matching(entries, own.naming())
                                .of(entries)));
    }

    @Override
    public Bookmark read(List<TableName> tables, Selection selection, Reader reader) throws SQLException {
        LogPosition before = log.bounds(0).end();
        try (Connection reading = connector.connect()) {
            reading.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            MysqlConnector.execute(
                    reading,
                    BRIEFLY + ", net_write_timeout = 600, "
                            + (Server.of(reading).isMariadb() ? "max_statement_time" : "max_execution_time") + " = 0");
            List<String> names =
                    tables.stream().map(own::stored).map(MysqlSyntax::quote).toList();
            for (int attempt = 0; ; attempt++) {
                ReadView view =
                        attempt < ATTEMPTS_WITHOUT_LOCK ? openUnlocked(reading, names) : openLocked(reading, names);
                if (view == null) {
                    continue;
                }
                // Only the relay knows what an excluded column is called by now.
                markers.require(view.second());
                Map<TableName, Watched> watched = watched(selection).stream()
                        .collect(Collectors.toMap(table -> table.layout().table(), table -> table));
                if (!watched.keySet().equals(Set.copyOf(tables))) {
                    throw new SQLException("Tables were created or dropped while a snapshot began");
                }
                ChangesBetweenMarkers changes = ChangesBetweenMarkers.read(
                        log,
                        before,
                        view,
                        selection,
                        watched.values().stream().map(Watched::layout).collect(Collectors.toSet()));
                if (changes != null) {
                    reading.setNetworkTimeout(Runnable::run, READ_TIMEOUT_MILLIS);
                    for (TableName table : tables) {
                        if (!reader.read(changes.layOver(scan(requireNonNull(watched.get(table)), reading)))) {
                            break;
                        }
                    }
                    return new Bookmark(before, Long.toString(view.second()));
                }
                MysqlConnector.execute(reading, "ROLLBACK");
            }
        }
    }

    /** Null if DDL, or a lock of the application's, has kept a table for too long. */
    private @Nullable ReadView openUnlocked(Connection reading, List<String> tables) throws SQLException {
        try {
            return ReadView.open(reading, markers, tables);
        } catch (SQLException failure) {
            if (!shared.isLockConflict(failure)) {
                throw failure;
            }
            MysqlConnector.execute(reading, "ROLLBACK");
            return null;
        }
    }

    private ReadView openLocked(Connection reading, List<String> tables) throws SQLException {
        long marker = begin(reading, tables);
        return new ReadView(reading, marker, marker);
    }

    private long begin(Connection reading, List<String> tables) throws SQLException {
        if (tables.isEmpty()) {
            return markers.commit();
        }
        for (int attempt = 1; ; attempt++) {
            try (Connection locking = connector.connect()) {
                return beginUnderLock(locking, reading, tables);
            } catch (SQLException failure) {
                if (DENIED.contains(failure.getErrorCode())) {
                    throw new SQLException(
                            "A snapshot of a busy table without a key locks it for a moment, which the application's login may not. Have an administrator run:"
                                    + " GRANT SELECT, LOCK TABLES ON "
                                    + MysqlSyntax.quote(own.naming().defaultSchema()) + ".* TO "
                                    + MysqlInstaller.account(reading)
                                    + "; and likewise for any other database that is observed",
                            failure);
                }
                if (!shared.isLockConflict(failure)) {
                    throw failure;
                }
                if (attempt == ATTEMPTS) {
                    throw new SQLException(
                            "A snapshot cannot begin while a transaction that has written to " + tables + " stays open",
                            failure);
                }
                MysqlConnector.execute(reading, "ROLLBACK");
                LockSupport.parkNanos(BETWEEN_ATTEMPTS.toNanos());
            }
        }
    }

    private long beginUnderLock(Connection locking, Connection reading, List<String> tables) throws SQLException {
        // Only without autocommit does InnoDB take locks of its own, which are what waits for writers on MariaDB. If
        // this
        // process freezes, the server ends the connection and its lock.
        MysqlConnector.execute(locking, BRIEFLY + ", wait_timeout = 2, autocommit = 0");
        MysqlConnector.execute(
                locking, tables.stream().collect(Collectors.joining(" READ, ", "LOCK TABLES ", " READ")));
        ReadView.begin(reading, tables);
        long marker = markers.commit();
        // It fails if the lock has not lasted.
        MysqlConnector.execute(locking, "UNLOCK TABLES");
        return marker;
    }

    private TableScan scan(Watched table, Connection reading) {
        return new MysqlTableScan(
                table.stored(),
                table.layout(),
                own.messages().contains(table.layout().table()),
                reading,
                connector.driver().streamingFetchSize(),
                shared);
    }

    /** The selection's tables, with the columns that the relay would log. */
    private List<Watched> watched(Selection selection) throws SQLException {
        Naming naming = own.naming();
        return shared.call(connection -> {
            Map<TableName, TableDefinition> shapes = new StoredDefinitions(own).load(connection);
            List<ColumnPattern> exclusions = Stream.concat(
                            Claims.load(connection, own).exclusions().stream(), selection.hidden().stream())
                    .toList();
            List<Watched> watched = new ArrayList<>();
            for (Map.Entry<TableName, CatalogTable> found :
                    candidates(connection, selection).entrySet()) {
                TableName name = found.getKey();
                CatalogTable table = found.getValue();
                if (selection.observes(name, naming) && table.obstacle() == null) {
                    TableDefinition shape = shapes.getOrDefault(name, TableDefinition.EMPTY)
                            .foundWith(table.columnNames())
                            .hiding(exclusions, name, naming);
                    watched.add(new Watched(
                            table,
                            Layout.of(
                                    name, shape.visible(exclusions), table.key(), selection.isKeysOnly(name, naming))));
                }
            }
            return watched;
        });
    }

    /** By the names that events give them. */
    private Map<TableName, CatalogTable> candidates(Connection connection, Selection selection) throws SQLException {
        Map<TableName, CatalogTable> found = new TreeMap<>(Comparator.comparing(TableName::toString));
        for (String schema : MysqlCatalog.schemas(connection)) {
            if (Claims.wantsSchema(selection, schema, own.naming()) && !own.isObservers(connection, schema)) {
                MysqlCatalog.tables(connection, schema, null).forEach(table -> found.put(table.name(), table));
            }
        }
        for (TableName name : own.messages()) {
            if (selection.observes(name, own.naming())) {
                MysqlCatalog.table(connection, own.stored(name)).ifPresent(table -> found.put(name, table));
            }
        }
        return found;
    }
}

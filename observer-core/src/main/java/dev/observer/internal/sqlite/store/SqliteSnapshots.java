package dev.observer.internal.sqlite.store;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.EntryFilter;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.ExcludedColumns;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.durable.StoredLog;
import dev.observer.internal.sqlite.durable.StoredLogMaintenance;
import dev.observer.internal.sqlite.session.Sessions;
import dev.observer.internal.state.Snapshots;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads tables as of one moment, on a connection of the pool, since only those have the attached databases. */
final class SqliteSnapshots implements Snapshots {
    private final CaptureRules captureRules;
    private final StoredLog storedLog;
    private final StoredLogMaintenance maintenance;
    private final Sessions sessions;

    SqliteSnapshots(
            CaptureRules captureRules, Sessions sessions, StoredLog storedLog, StoredLogMaintenance maintenance) {
        this.captureRules = captureRules;
        this.storedLog = storedLog;
        this.maintenance = maintenance;
        this.sessions = sessions;
    }

    @Override
    public List<Layout> layouts(Selection selection) throws SQLException {
        return List.copyOf(
                layouts(sessions.with((session, justBorrowed) -> session.look(justBorrowed, false)), selection)
                        .values());
    }

    @Override
    public Map<TableName, List<String>> excludedByOthers(Selection own) throws SQLException {
        Map<TableName, List<String>> lacking = new HashMap<>();
        List<ColumnPattern> all = captureRules.rules().selection().hidden();
        if (!own.hidden().containsAll(all)) {
            for (ExcludedColumns table :
                    excluded(Stream.concat(all.stream(), own.hidden().stream()).toList())) {
                List<String> columns = new ArrayList<>(table.hiddenBy(all));
                columns.removeAll(table.hiddenBy(own.hidden()));
                lacking.put(table.table(), columns);
            }
        }
        return lacking;
    }

    @Override
    public Map<TableName, Set<ExcludedColumn>> columnsOf(List<ColumnPattern> entries) throws SQLException {
        return excluded(entries).stream().collect(Collectors.toMap(ExcludedColumns::table, table -> table.of(entries)));
    }

    @Override
    public boolean remembers(ColumnPattern entry) {
        return captureRules.hasMatched(entry);
    }

    private List<ExcludedColumns> excluded(List<ColumnPattern> entries) throws SQLException {
        Map<Attachment, SqliteCatalog> catalogs =
                sessions.with((session, justBorrowed) -> session.look(justBorrowed, false));
        Rules rules = captureRules.rules();
        return catalogs.entrySet().stream()
                .flatMap(schema -> schema.getValue().tables().values().stream()
                        .map(table -> rules.excluded(schema.getKey().name(table), table.columnNames(), entries)))
                .filter(table -> !table.excluded().isEmpty())
                .toList();
    }

    @Override
    public Bookmark read(List<TableName> tables, Selection selection, Reader reader) throws SQLException {
        // Other clients' DDL and writes are logged first, so that they do not follow the snapshot as if they were news.
        layouts(selection);
        maintenance.lookForOtherWriters();
        maintenance.flushDeferred(true);
        return sessions.with((session, justBorrowed) -> storedLog
                .idleGate()
                .exclusively(() -> session.inSnapshot((sql, catalogs) -> {
                    read(sql, catalogs, tables, selection, reader);
                    return new Bookmark(storedLog.tables().meta(sql).end(), "");
                })));
    }

    /** In the caller's transaction. */
    void read(
            RawConnection sql,
            Map<Attachment, SqliteCatalog> catalogs,
            List<TableName> tables,
            Selection selection,
            Reader reader)
            throws SQLException {
        Map<TableName, Layout> layouts = layouts(catalogs, selection);
        if (!layouts.keySet().equals(Set.copyOf(tables))) {
            throw new SQLException("Tables were created or dropped while a snapshot began");
        }
        StagedRows staged = StagedRows.read(sql, catalogs, captureRules.rules());
        for (TableName table : tables) {
            Layout layout = requireNonNull(layouts.get(table));
            if (!reader.read(new SqliteTableScan(layout, sql, sessions, staged.undoing(layout)))) {
                return;
            }
        }
    }

    private Map<TableName, Layout> layouts(Map<Attachment, SqliteCatalog> catalogs, Selection selection) {
        EntryFilter entryFilter =
                new EntryFilter(selection, captureRules.rules().naming());
        Rules all = captureRules.rules();
        Map<TableName, Layout> layouts = new LinkedHashMap<>();
        catalogs.forEach((attachment, catalog) -> catalog.tables().values().forEach(table -> {
            TableName name = attachment.name(table);
            entryFilter
                    .of(Layout.of(name, all.visibleColumns(name, table), table.primaryKey(), false))
                    .ifPresent(layout -> layouts.put(name, layout));
        }));
        return layouts;
    }
}

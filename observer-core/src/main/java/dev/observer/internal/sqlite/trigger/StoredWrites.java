package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.WatchedTables.Watched;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads what other programs' writes have left with the {@link StoredTriggers}: marks, and staged changes. */
public final class StoredWrites {

    private final Names names;
    private final WatchedTables tables;
    private final String staged;

    public StoredWrites(Names names) {
        this.names = names;
        this.tables = new WatchedTables(names);
        this.staged = SqlText.quote(names.staged());
    }

    /** Whether another program has written since the last {@link #clear}. The schema must be the present one. */
    public boolean exist(RawConnection sql, SqliteCatalog catalog) throws SQLException {
        return (catalog.hasOwn(names.written()) && tables.anyWritten(sql))
                || (catalog.hasOwn(names.staged())
                        && sql.number("SELECT EXISTS (SELECT 1 FROM main." + staged + ")") != 0);
    }

    /** Hands on the staged changes and the marks. Those of a stale table could be misread, and give way to a gap. */
    public void read(RawConnection sql, boolean hasStaged, StoredTriggers.Stale stale, EntryCollector collector)
            throws SQLException {
        Set<Integer> passedOver = new HashSet<>();
        List<Watched> all = tables.all(sql);
        Map<Integer, Layout> layouts = new HashMap<>();
        for (Watched watched : all) {
            if (watched.layout() != null && !stale.outdated().contains(watched.table())) {
                layouts.put(watched.id(), watched.layout());
            }
        }
        RowHistory history = new RowHistory();
        WriteOrder order = new WriteOrder(sql, collector, history::add);
        if (hasStaged) {
            String select =
                    "SELECT " + ChangeRows.selected(ChangeRows.WIDTH) + " FROM main." + staged + " ORDER BY rowid";
            sql.read(select, statement -> {
                ChangeRows rows = new ChangeRows(sql, statement, ChangeRows.WIDTH);
                do {
                    // The rest of a change that is passed over has the tag 0, which names no layout.
                    int tag = rows.tag();
                    Layout layout = layouts.get(ChangeRows.layoutOf(tag));
                    if (layout != null) {
                        order.add(rows.read(tag, layout, Map.of()));
                    } else {
                        passedOver.add(ChangeRows.layoutOf(tag));
                    }
                } while (rows.next());
            });
        }
        Set<TableName> inexact = order.finish();
        inexact.addAll(history.broken());
        // Rows that a REPLACE has deleted break the history too, and have a gap of their own.
        all.stream().filter(Watched::written).forEach(watched -> inexact.remove(WatchedTables.name(watched.table())));
        collector.gap(
                inexact,
                Entry.Gap.OTHER_WRITER
                        + " fired a trigger that raised FAIL, or wrote to a row, while that row's change was under way");
        for (boolean captured : List.of(false, true)) {
            collector.gap(
                    all.stream()
                            .filter(watched -> watched.written()
                                    && (watched.layout() != null) == captured
                                    && !stale.outdated().contains(watched.table()))
                            .map(watched -> WatchedTables.name(watched.table()))
                            .toList(),
                    Entry.Gap.OTHER_WRITER
                            + (captured
                                    ? " has deleted rows by REPLACE, which fires no trigger"
                                    : " has written to the table"));
        }
        gapOfStale(
                all.stream()
                        .filter(watched -> stale.unwatched().contains(watched.table())
                                || (stale.outdated().contains(watched.table())
                                        && (watched.written() || passedOver.contains(watched.id()))))
                        .map(watched -> WatchedTables.name(watched.table()))
                        .toList(),
                collector);
    }

    public static void gapOfStale(List<TableName> tables, EntryCollector collector) {
        collector.gap(
                tables,
                Entry.Gap.OTHER_WRITER
                        + " has changed the table's columns, unique indexes or triggers, and its writes could not be read");
    }

    public void clear(RawConnection sql, boolean hasStaged) throws SQLException {
        tables.clearMarks(sql);
        if (hasStaged) {
            sql.write("DELETE FROM main." + staged);
        }
    }
}

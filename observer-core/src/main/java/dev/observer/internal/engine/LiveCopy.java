package dev.observer.internal.engine;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.StaleTables;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the listeners of a {@link LiveSnapshot} hold: how far each table's rows reach, and which tables are stale. */
final class LiveCopy {

    private final boolean perTable;
    private final Set<TableName> known = new HashSet<>();
    private StaleTables stale = StaleTables.ALL;

    /** Up to here the last load of all tables has delivered everything. */
    private @Nullable LogPosition loaded;

    /** The same for the tables that have been loaded by themselves since. */
    private final Map<TableName, LogPosition> reloaded = new HashMap<>();

    /** Without {@code perTable} a listener may clear everything at a signal, so all tables are stale if one is. */
    LiveCopy(boolean perTable) {
        this.perTable = perTable;
    }

    boolean isStale() {
        return !stale.isEmpty();
    }

    void markStale(StaleTables more) {
        stale = stale.plus(perTable || more.isEmpty() ? more : StaleTables.ALL.plus(more));
    }

    /** The tables that an event is about. */
    StaleTables tablesOf(DatabaseEvent event) {
        if (event instanceof RowChange row) {
            return StaleTables.unsent(List.of(new TableName(row.schema(), row.table())));
        }
        if (event instanceof SchemaChange change) {
            String previous = change.previousTable() == null ? change.table() : change.previousTable();
            return StaleTables.unsent(
                    List.of(new TableName(change.schema(), change.table()), new TableName(change.schema(), previous)));
        }
        List<TableName> named = known.stream()
                .filter(table -> event.affects(SqlText.quote(table.schema(), table.table())))
                .toList();
        return named.size() < event.tables().size() ? StaleTables.ALL : StaleTables.unsent(named);
    }

    /** Whether the event is to be delivered. If it spoils the copy, its tables are stale from now on. */
    boolean follow(DatabaseEvent event) {
        if (event instanceof SchemaChange change) {
            if (!isNews(change)) {
                return false;
            }
            known.add(new TableName(change.schema(), change.table()));
            if (change.requiresReread() || change.previousTable() != null) {
                markStale(tablesOf(change));
            }
        } else if (event instanceof ChangesMissed) {
            // Whatever its position, which may be earlier than the time when it was found.
            markStale(tablesOf(event));
        }
        return true;
    }

    boolean wants(RowChange change) {
        TableName table = new TableName(change.schema(), change.table());
        return !stale.withholds(List.of(table)) && isNews(change, table);
    }

    private boolean isNews(SchemaChange change) {
        return tablesOf(change).named().stream().anyMatch(table -> isNews(change, table));
    }

    private boolean isNews(DatabaseEvent event, TableName table) {
        LogPosition reach = reloaded.getOrDefault(table, loaded);
        return reach == null || !reach.covers(LogPosition.of(event.position()));
    }

    /** Returns what is to be loaded, which the caller marks again if it fails. */
    StaleTables beginLoad() {
        StaleTables due = stale;
        stale = StaleTables.NONE;
        if (due.all()) {
            loaded = null;
            reloaded.clear();
        }
        return due;
    }

    void endLoad(boolean all, Collection<TableName> tables, LogPosition reach) {
        known.addAll(tables);
        if (all) {
            loaded = reach;
        } else {
            tables.forEach(table -> reloaded.put(table, reach));
        }
    }
}

package dev.observer.internal.mysql.cascade;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.mysql.catalog.Alteration;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.log.ReadView;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps each child table's images in step with the log's markers and DDL, and with the views that they belong to. */
public final class ChildTables {

    private static final long BUDGET = Runtime.getRuntime().maxMemory() / 16;

    private final HeldViews views;
    private final ChildFinder finder;
    private final boolean derives;
    private final Map<TableName, RecentRows> recent = new HashMap<>();

    /** Made and not written to. A migration often adds their keys by later statements. */
    private final Set<TableName> empty = new HashSet<>();

    private CascadeReach reach = new CascadeReach(Map.of(), table -> false);
    private long marker;
    private long wanted;

    private long keptSince;

    /** It {@code derives} nothing on a server that logs its cascades. */
    ChildTables(HeldViews views, ChildFinder finder, boolean derives, long marker) {
        this.views = views;
        this.finder = finder;
        this.derives = derives;
        this.marker = marker;
    }

    public void use(Map<TableName, TableDefinition> shapes, Predicate<TableName> observed) {
        reach = new CascadeReach(shapes, observed);
        finder.tablesChanged();
        recent.keySet().retainAll(reach.children());
        for (TableName table : derives ? reach.children() : Set.<TableName>of()) {
            List<String> columns = requireNonNull(shapes.get(table)).columns();
            RecentRows known = recent.get(table);
            if (known == null || !known.columns().equals(columns)) {
                recent.put(table, new RecentRows(columns, marker + 1, empty.contains(table)));
                wanted = marker + 1;
            }
        }
    }

    public CascadeReach reach() {
        return reach;
    }

    /** Whether a cascade can come back to it. */
    public boolean isOnCycle(TableName table) {
        return reach.below(table, true).contains(table);
    }

    public boolean concerns(TableName table) {
        return reach.children().contains(table) || !reach.from(table).isEmpty();
    }

    public boolean needsImagesOf(TableName table) {
        return recent.containsKey(table);
    }

    public boolean needsViews() {
        return !recent.isEmpty();
    }

    @Nullable
    RecentRows recent(TableName table) {
        return recent.get(table);
    }

    long marker() {
        return marker;
    }

    public void passMarker(long number) {
        if (number < marker) {
            views.close();
            restartAt(number);
        }
        marker = number;
    }

    /** Between events. */
    public void renewViews() {
        if (views.keepDdlWaiting()) {
            replaceViews();
        }
        views.renew(wanted);
    }

    /** A view that keeps DDL waiting ends as soon as a later one can do its work. */
    private void replaceViews() {
        List<ReadView> held = views.views();
        ReadView newest = held.isEmpty() ? null : held.get(held.size() - 1);
        if (newest != null && newest.second() <= marker) {
            if (recent.values().stream().noneMatch(rows -> rows.isUncertainIn(newest))) {
                views.closeBefore(newest);
            }
            if (views.keepDdlWaiting()) {
                wanted = marker + 1;
            }
        }
    }

    /** Drops the images that no view needs any more. */
    public void prune() {
        List<ReadView> held = views.views();
        if (!held.isEmpty() && held.get(0).first() > keptSince && held.get(0).second() <= marker) {
            keptSince = held.get(0).first();
            recent.values().forEach(rows -> rows.keepSince(keptSince));
        }
    }

    void keepWithinBudget() {
        long bytes = bytes();
        if (bytes > BUDGET / 4 && marker > keptSince) {
            wanted = Math.max(wanted, marker - 1);
        }
        if (bytes > BUDGET) {
            recent.values().forEach(RecentRows::compact);
            while (bytes() > BUDGET / 2) {
                forget(Collections.max(
                                recent.entrySet(),
                                Comparator.comparingLong(
                                        table -> table.getValue().bytes()))
                        .getKey());
            }
        }
    }

    private long bytes() {
        return recent.values().stream().mapToLong(RecentRows::bytes).sum();
    }

    /** The log has rows of it. */
    public void written(TableName table) {
        empty.remove(table);
    }

    /** It has changed in a way that the log does not show, so only a later view is of use. */
    public void forget(TableName table) {
        empty.remove(table);
        RecentRows rows = recent.get(table);
        if (rows != null) {
            rows.forget(marker);
            wanted = marker + 1;
        }
    }

    /** After a gap in these tables, whose cause may have been in one that they are the children of. */
    public void forgetWithParents(Collection<TableName> tables) {
        for (TableName table : List.copyOf(recent.keySet())) {
            if (tables.contains(table) || reach.below(table, true).stream().anyMatch(tables::contains)) {
                forget(table);
            }
        }
        empty.removeAll(tables);
    }

    /** The images start anew, for a relay that goes on from this marker. */
    public void restartAt(long number) {
        marker = number;
        keptSince = 0;
        wanted = number + 1;
        empty.clear();
        recent.replaceAll((table, rows) -> new RecentRows(rows.columns(), number + 1, false));
    }

    public void forgetAll() {
        empty.clear();
        recent.keySet().forEach(this::forget);
    }

    public boolean isNamedIn(String sql) {
        if (recent.isEmpty()) {
            return false;
        }
        String text = SqlText.fold(sql);
        return recent.keySet().stream().anyMatch(table -> text.contains(SqlText.fold(table.table())));
    }

    /** The server refuses older views a table that DDL has rebuilt, so one is opened at once. */
    public void statement(String sql, boolean writes) {
        if (writes) {
            empty.clear();
        }
        if (isNamedIn(sql)) {
            finder.tablesChanged();
            wanted = marker + 1;
            if (writes) {
                forgetAll();
            }
        }
    }

    public void created(TableName table, boolean isEmpty) {
        recent.remove(table);
        empty.remove(table);
        if (isEmpty) {
            empty.add(table);
        }
    }

    public void truncated(TableName table) {
        recent.computeIfPresent(table, (name, rows) -> new RecentRows(rows.columns(), marker + 1, true));
    }

    /**
     * A view reads by the present names, which may be ahead of the place. True if the name may have been read for the table
     * that had it before.
     */
    public boolean renamed(TableName from, TableName to, long seconds) {
        RecentRows rows = recent.remove(from);
        created(to, empty.remove(from));
        boolean misread = finder.readSince(to, seconds) != null;
        if (rows != null && !misread) {
            recent.put(to, rows);
        }
        return misread;
    }

    /** True if one column may have been read for another that had its name before. */
    public boolean altered(
            TableName table, Alteration alteration, TableDefinition before, TableDefinition after, long seconds) {
        RecentRows rows = recent.get(table);
        if (rows != null) {
            rows.reshape(after.columns(), alteration::newName, marker);
            if (alteration.requiresReread(before)) {
                rows.doubt();
            }
        }
        ChildFinder.Read read = finder.readSince(table, seconds);
        return read != null
                && read.columns().stream()
                        .anyMatch(column -> TableDefinition.indexOf(after.columns(), column) >= 0
                                && (TableDefinition.indexOf(before.columns(), column) < 0
                                        || !alteration.newName(column).equalsIgnoreCase(column)));
    }
}

package dev.observer.internal.listener;

import dev.observer.internal.config.Settings;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Refuses a {@code @ChangeListener} method whose tables or columns can never bring it a change. */
public final class ListenerTables {

    private ListenerTables() {}

    /** The inventories are given by the names of their DataSources. Those of the {@code awaited} ones are yet to come. */
    public static void check(
            ChangeListenerMethod listener,
            Map<String, Inventory> inventories,
            List<String> awaited,
            Settings settings) {
        List<Inventory> own = inventories.entrySet().stream()
                .filter(database -> listener.receives(database.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        if (!own.isEmpty() && awaited.stream().noneMatch(listener::receives)) {
            refuseViews(listener, own);
            refuseUnknownColumns(listener, own, settings.selection());
        }
        // An instance that leaves a consumer to others may be the one that is to migrate its table.
        boolean runsHere = !listener.isDurable() || !settings.consuming().excludes(listener.durableName());
        inventories.forEach((dataSource, database) -> {
            if (listener.receives(dataSource)) {
                refuseAnotherTable(listener, listener.mappedTable(dataSource), database);
                if (runsHere) {
                    listener.checkType(dataSource, database);
                }
            }
        });
    }

    private static void refuseAnotherTable(
            ChangeListenerMethod listener, @Nullable TablePattern mapped, Inventory database) {
        List<TablePattern> declared = listener.tables().included();
        if (mapped != null
                && listener.isDurable()
                && database.tables().keySet().stream()
                        .anyMatch(table -> mapped.matches(table, database.naming())
                                != TablePattern.anyMatches(declared, table, database.naming()))) {
            throw new ConfigurationException(
                    listener.origin()
                            + " is durable, so its table is needed before Hibernate starts. It was taken to be "
                            + declared.get(0) + ", but Hibernate maps the entity to " + mapped + ".",
                    "Name that in the annotation's tables.");
        }
    }

    private static void refuseViews(ChangeListenerMethod listener, List<Inventory> databases) {
        List<TablePattern> named = listener.tables().included();
        if (!named.isEmpty()
                && named.stream().allMatch(name -> databases.stream().allMatch(database -> database.isView(name)))) {
            throw new ConfigurationException(
                    listener.origin() + " would never be called: it names only the views " + named
                            + ", and a view has no changes of its own.",
                    "Name the tables that they read, or use DatabaseObserver.watch.");
        }
    }

    private static void refuseUnknownColumns(
            ChangeListenerMethod listener, List<Inventory> databases, Selection selection) {
        // A table that is yet to be created may have the column.
        if (listener.columns().isEmpty()
                || listener.tables().included().stream()
                        .anyMatch(name -> databases.stream().allMatch(database -> database.mayYetHave(name)))) {
            return;
        }
        List<String> shown = new ArrayList<>();
        List<String> hidden = new ArrayList<>();
        for (Inventory database : databases) {
            database.tables().forEach((table, columns) -> {
                if (listener.tables().receives(table, database.naming())) {
                    columns.forEach(
                            column -> (isHidden(table, column, database, selection) ? hidden : shown).add(column));
                }
            });
        }
        for (String column : listener.columns()) {
            if (shown.isEmpty() || shown.stream().anyMatch(column::equalsIgnoreCase)) {
                continue;
            }
            String problem = listener.origin() + " names the column \"" + column + "\", but ";
            throw hidden.stream().anyMatch(column::equalsIgnoreCase)
                    ? new ConfigurationException(
                            problem + "observer.exclude-columns hides it, so no update of it would be heard.",
                            "Remove it from one of the two.")
                    : new ConfigurationException(
                            problem + "none of its tables has it." + Suggestions.didYouMean(column, shown),
                            "Give the column's name as the database has it, or remove it from columns.");
        }
    }

    // Every update of a keys-only table passes the filter.
    static boolean isHidden(TableName table, String column, Inventory database, Selection selection) {
        return !selection.isKeysOnly(table, database.naming())
                && selection.hidden().stream().anyMatch(entry -> entry.matches(table, column, database.naming()));
    }
}

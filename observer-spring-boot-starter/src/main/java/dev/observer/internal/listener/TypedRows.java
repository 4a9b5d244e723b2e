package dev.observer.internal.listener;

import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.binding.RowValues;
import dev.observer.internal.binding.TypeMapping;
import dev.observer.internal.engine.ColumnHistory;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Binds the rows of one DataSource to a listener's type, and sees to it that no property is left empty by mistake. */
final class TypedRows {

    private static final int MOST_LAYOUTS = 1000;

    /** A verdict against a layout asks the database, so it is not reached anew for each row. */
    private static final Duration REFUSAL_KEPT = Duration.ofSeconds(1);

    private final String origin;
    private final TypeMapping mapping;
    private final Engine engine;
    private final TableFilter tables;
    private final Selection selection;
    private final Map<Layout, Supplier<TypeMapping.Reader>> readers = new ConcurrentHashMap<>();

    /** Rows mostly come in runs of one layout, and comparing with it is cheaper than looking it up. */
    private volatile @Nullable Latest latest;

    private record Layout(TableName table, List<String> columns) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Latest(TableName table, String[] columns, TypeMapping.Reader reader) {}

    /** {@code origin} names the method and its type. */
    TypedRows(String origin, TypeMapping mapping, Engine engine, TableFilter tables, Selection selection) {
        this.origin = origin;
        this.mapping = mapping;
        this.engine = engine;
        this.tables = tables;
        this.selection = selection;
    }

    /** Refuses a type that the tables, as they are now, cannot fill. */
    void check(Inventory database) {
        refuseMisnamed(database, property -> true);
        received(database).forEach((table, columns) -> {
            if (selection.isKeysOnly(table, database.naming())) {
                if (mapping.sharesTable()) {
                    throw new ConfigurationException(
                            origin + ", but " + table
                                    + " is in observer.keys-only, so its rows' classes are not known.",
                            "Take the topmost entity of the hierarchy, or a RowChange.");
                }
                return;
            }
            List<String> shown = columns.stream()
                    .filter(column -> !ListenerTables.isHidden(table, column, database, selection))
                    .toList();
            String obstacle = mapping.obstacle(shown);
            if (obstacle != null) {
                throw TypedParameter.unfillable(origin, obstacle);
            }
            readers.put(new Layout(table, shown), SingletonSupplier.of(() -> mapping.reader(shown)));
            latest = null;
        });
    }

    private Map<TableName, List<String>> received(Inventory database) {
        Map<TableName, List<String>> received = new LinkedHashMap<>(database.tables());
        received.keySet()
                .removeIf(table -> !tables.receives(table, database.naming())
                        || TablePattern.anyMatches(selection.excluded(), table, database.naming()));
        return received;
    }

    /** It is enough that one of the listener's tables has a property's column, or that one is yet to be created. */
    private void refuseMisnamed(Inventory database, Predicate<TypeMapping.Property> matters) {
        Map<TableName, List<String>> received = received(database);
        received.keySet().removeIf(table -> selection.isKeysOnly(table, database.naming()));
        if (received.isEmpty() || tables.included().stream().anyMatch(database::mayYetHave)) {
            return;
        }
        List<String> columns =
                received.values().stream().flatMap(List::stream).distinct().toList();
        Optional<TypeMapping.Property> misnamed = mapping.unmatched(columns).stream()
                .filter(property -> !property.hasDefault())
                .filter(matters)
                .findFirst();
        if (misnamed.isPresent()) {
            String column = misnamed.get().column();
            throw new ConfigurationException(
                    origin + ", whose property \"" + misnamed.get().name() + "\" would never be filled: "
                            + received.keySet() + " has no column \"" + column + "\"."
                            + Suggestions.didYouMean(column, columns),
                    "Name the property or its @Column after the column, mark it as transient, or remove it.");
        }
    }

    boolean sharesTable() {
        return mapping.sharesTable();
    }

    boolean accepts(RowChange change, Row row) {
        RowValues values = RowValues.of(row.asMap());
        return reader(change, values).accepts(values);
    }

    Object read(RowChange change, Row row) {
        RowValues values = RowValues.of(row.asMap());
        return reader(change, values).read(values);
    }

    private TypeMapping.Reader reader(RowChange change, RowValues values) {
        TableName table = new TableName(change.schema(), change.table());
        Latest last = latest;
        if (last != null && last.table().equals(table) && Arrays.equals(last.columns(), values.columnArray())) {
            return last.reader();
        }
        Layout layout = new Layout(table, values.columns());
        Supplier<TypeMapping.Reader> known = readers.get(layout);
        TypeMapping.Reader reader = known != null ? known.get() : resolve(layout, change);
        latest = new Latest(table, values.columnArray(), reader);
        return reader;
    }

    private TypeMapping.Reader resolve(Layout layout, RowChange change) {
        if (readers.size() > MOST_LAYOUTS) {
            readers.clear();
        }
        try {
            TypeMapping.Reader reader = mapping.reader(presentNames(layout, change));
            readers.put(layout, () -> reader);
            return reader;
        } catch (IllegalArgumentException refusal) {
            long expiry = System.nanoTime() + REFUSAL_KEPT.toNanos();
            readers.put(layout, () -> {
                if (System.nanoTime() - expiry > 0) {
                    readers.remove(layout);
                }
                throw refusal;
            });
            throw refusal;
        }
    }

    /** A row may lack a column because that is newer or excluded, but also because the row has it under another name. */
    private List<String> presentNames(Layout layout, RowChange change) {
        List<String> columns = layout.columns();
        List<TypeMapping.Property> lacking = mapping.unmatched(columns);
        Inventory database =
                lacking.isEmpty() ? null : engine.lifecycle().inspect().orElse(null);
        if (database == null) {
            return columns;
        }
        refuseMisnamed(database, lacking::contains);
        List<String> present = database.tables().get(layout.table());
        if (present != null && Collections.indexOfSubList(present, columns) == 0) {
            return columns;
        }
        List<String> names = ColumnHistory.laterNames(
                engine, change, columns, later -> mapping.unmatched(later).isEmpty());
        if (present != null) {
            refuseUntraced(names, present);
        }
        return names;
    }

    private void refuseUntraced(List<String> names, List<String> present) {
        List<String> gone = names.stream()
                .filter(name -> !name.equals(ColumnHistory.DROPPED) && !present.contains(name))
                .toList();
        List<TypeMapping.Property> lacking = new ArrayList<>(mapping.unmatched(names));
        lacking.removeAll(mapping.unmatched(present));
        if (!gone.isEmpty() && !lacking.isEmpty()) {
            throw new IllegalArgumentException(origin + ", but this change has no column \""
                    + lacking.get(0).column() + "\". It has " + gone
                    + ", which the table has lost since, and the log does not say whether by a rename."
                    + " Take a RowChange until such changes are handled, or skip them.");
        }
    }
}

package dev.observer.internal.entry;

import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Cuts the entries of a log that serves many down to what one selection is told of. */
public final class EntryFilter {
    private final Selection selection;
    private final Naming naming;
    private final Map<Layout, Optional<Layout>> layouts = new HashMap<>();

    public EntryFilter(Selection selection, Naming naming) {
        this.selection = selection;
        this.naming = naming;
    }

    public Selection selection() {
        return selection;
    }

    /** Null if it is not told of the entry at all. */
    public @Nullable Entry of(Entry entry) {
        if (entry instanceof Entry.Change change) {
            Layout layout = of(change.layout()).orElse(null);
            if (layout == null || layout.equals(change.layout())) {
                return layout == null ? null : change;
            }
            return new Entry.Change(
                    change.ordinal(),
                    change.at(),
                    layout,
                    change.operation(),
                    values(change.before(), change.layout(), layout),
                    values(change.after(), change.layout(), layout),
                    layout.key().size() == change.layout().key().size() ? change.rowId() : null,
                    change.context());
        }
        List<TableName> tables = entry.tables().stream()
                .filter(table -> selection.observes(table, naming))
                .toList();
        if (tables.isEmpty()) {
            return null;
        }
        if (entry instanceof Entry.Ddl ddl) {
            return new Entry.Ddl(
                    ddl.ordinal(),
                    ddl.at(),
                    ddl.kind(),
                    ddl.table(),
                    ddl.previousTable(),
                    visible(ddl.table(), ddl.columnsBefore()),
                    visible(ddl.table(), ddl.columnsAfter()),
                    ddl.requiresReread() || tables.size() < entry.tables().size(),
                    ddl.renamedColumns(),
                    ddl.onlyReshapes());
        }
        return entry instanceof Entry.Gap gap ? gap.with(tables) : entry;
    }

    public Optional<Layout> of(Layout logged) {
        return layouts.computeIfAbsent(
                logged,
                whole -> Optional.of(whole.table())
                        .filter(table -> selection.observes(table, naming))
                        .map(table -> Layout.of(
                                table,
                                visible(table, whole.columns()),
                                whole.keyColumns(),
                                whole.keysOnly() || selection.isKeysOnly(table, naming))));
    }

    private List<String> visible(TableName table, List<String> columns) {
        return columns.stream()
                .filter(column ->
                        selection.hidden().stream().noneMatch(hidden -> hidden.matches(table, column, naming)))
                .toList();
    }

    private static @Nullable Object @Nullable [] values(@Nullable Object @Nullable [] row, Layout from, Layout to) {
        return row == null
                ? null
                : to.columns().stream()
                        .map(column -> row[from.columns().indexOf(column)])
                        .toArray();
    }
}

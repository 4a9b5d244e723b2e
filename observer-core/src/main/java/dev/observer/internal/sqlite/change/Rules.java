package dev.observer.internal.sqlite.change;

import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.ExcludedColumns;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that decides how triggers are built, apart from the schema. Names in the sets are in lower case.
 *
 * @param successors the excluded columns that their entries do not name
 * @param replaced the tables that a REPLACE has been aimed at
 */
public record Rules(
        Naming naming, Selection selection, Map<TableName, Set<ExcludedColumn>> successors, Set<String> replaced) {

    public boolean observes(TableName table) {
        return selection.observes(table, naming);
    }

    public boolean differsOnlyInTables(Rules other) {
        return successors.equals(other.successors)
                && replaced.equals(other.replaced)
                && selection.hidden().equals(other.selection.hidden())
                && selection.keysOnly().equals(other.selection.keysOnly());
    }

    public ExcludedColumns excluded(TableName name, List<String> columns, List<ColumnPattern> entries) {
        TableName folded = new TableName(SqlText.fold(name.schema()), SqlText.fold(name.table()));
        return new ExcludedColumns(name, columns, successors.getOrDefault(folded, Set.of())).matching(entries, naming);
    }

    /** Those of these columns that the entries keep out. */
    public List<String> hidden(TableName name, List<String> columns, List<ColumnPattern> entries) {
        return entries.isEmpty() ? List.of() : excluded(name, columns, entries).hiddenBy(entries);
    }

    public boolean hides(TableName table, String column) {
        return !hidden(table, List.of(column), selection.hidden()).isEmpty();
    }

    public List<String> visibleColumns(TableName name, Table table) {
        List<String> hidden = hidden(name, table.columnNames(), selection.hidden());
        return table.columnNames().stream()
                .filter(column -> !hidden.contains(column))
                .toList();
    }

    public Layout layout(TableName name, Table table) {
        return Layout.of(name, visibleColumns(name, table), table.primaryKey(), selection.isKeysOnly(name, naming));
    }
}

package dev.observer.internal.sqlite.change;

import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Table;
import java.util.List;
import java.util.Set;

/**
 * All that decides how triggers are built, apart from the schema. Names in the sets are in lower case.
 *
 * @param excludedColumns columns that are hidden because they continue an excluded one
 * @param replaced the tables that a REPLACE has been aimed at
 */
public record Rules(Naming naming, Selection selection, Set<ExcludedColumn> excludedColumns, Set<String> replaced) {

    public record ExcludedColumn(String schema, String table, String column) {

        static ExcludedColumn of(TableName table, String column) {
            return new ExcludedColumn(SqlText.fold(table.schema()), SqlText.fold(table.table()), SqlText.fold(column));
        }
    }

    public boolean observes(TableName table) {
        return selection.observes(table, naming);
    }

    public boolean differsOnlyInTables(Rules other) {
        return excludedColumns.equals(other.excludedColumns)
                && replaced.equals(other.replaced)
                && selection.hidden().equals(other.selection.hidden())
                && selection.keysOnly().equals(other.selection.keysOnly());
    }

    public boolean hides(TableName table, String column) {
        return !selection.hidden().isEmpty()
                && (excludedColumns.contains(ExcludedColumn.of(table, column))
                        || selection.hidden().stream().anyMatch(pattern -> pattern.matches(table, column, naming)));
    }

    public List<String> visibleColumns(TableName name, Table table) {
        return table.columnNames().stream()
                .filter(column -> !hides(name, column))
                .toList();
    }

    public Layout layout(TableName name, Table table) {
        return Layout.of(name, visibleColumns(name, table), table.primaryKey(), selection.isKeysOnly(name, naming));
    }
}

package dev.observer.internal.mysql.catalog;

import dev.observer.internal.mysql.value.QueriedType;
import dev.observer.internal.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table, a view or a sequence as the catalog has it now.
 *
 * @param kind as {@code information_schema.tables} spells it
 * @param columns in their order, invisible ones too
 */
public record CatalogTable(TableName name, String kind, Map<String, QueriedType> columns, List<String> key) {

    public boolean isVersioned() {
        return kind.equals("SYSTEM VERSIONED");
    }

    public boolean isTable() {
        return kind.equals("BASE TABLE") || isVersioned();
    }

    public List<String> columnNames() {
        return List.copyOf(columns.keySet());
    }

    /** The names of the columns' types. */
    public Map<String, String> types() {
        return columns.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, column -> column.getValue().name()));
    }

    /** Why its rows cannot be observed, or null if they can. */
    public @Nullable String obstacle() {
        if (!isTable()) {
            return kind.equals("VIEW")
                    ? "it is a view, so name the tables that it reads"
                    : "it is not an ordinary table";
        }
        if (isVersioned()) {
            return "it is system-versioned";
        }
        return columns.entrySet().stream()
                .filter(column -> column.getValue().obstacle() != null)
                .map(column -> "its column " + column.getKey() + " "
                        + column.getValue().obstacle())
                .findFirst()
                .orElse(null);
    }
}

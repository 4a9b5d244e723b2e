package dev.observer.internal.dialect;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A table as the catalog has it.
 *
 * @param key the primary key in its order
 * @param otherUniqueKeys whether it is known to have unique keys besides that
 */
public record TableInfo(
        TableName name, Naming naming, List<Column> columns, List<Column> key, boolean otherUniqueKeys) {

    /** One row of a catalog query; {@code keyPosition} counts from 1, and is 0 outside the key. */
    public record Part(TableName table, Naming naming, Column column, int keyPosition, boolean otherUniqueKeys) {}

    public static Optional<TableInfo> of(List<Part> parts) {
        List<Column> key = parts.stream()
                .filter(part -> part.keyPosition() > 0)
                .sorted(Comparator.comparingInt(Part::keyPosition))
                .map(Part::column)
                .toList();
        return parts.stream()
                .findFirst()
                .map(first -> new TableInfo(
                        first.table(),
                        first.naming(),
                        parts.stream().map(Part::column).toList(),
                        key,
                        first.otherUniqueKeys()));
    }

    /** By its exact name, or else ignoring case. */
    public Optional<Column> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .or(() -> columns.stream()
                        .filter(column -> column.name().equalsIgnoreCase(name))
                        .findFirst());
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }
}

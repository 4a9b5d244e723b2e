package dev.observer.internal.selection;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.ConfigurationException;
import java.util.Collection;
import java.util.List;

/** An entry of {@code observer.exclude-columns}. */
public record ColumnPattern(TablePattern table, NamePattern column) {

    public static ColumnPattern parse(String origin, String text) {
        List<NamePattern> parts = NamePattern.parse(text);
        if (parts.size() < 2 || parts.size() > 3) {
            throw new ConfigurationException(
                    origin + " has \"" + text + "\", which does not name a table's column.",
                    "Write table.column or schema.table.column; *.column stands for every table.");
        }
        return new ColumnPattern(
                TablePattern.of(origin, parts.subList(0, parts.size() - 1)), parts.get(parts.size() - 1));
    }

    public static List<ColumnPattern> parseAll(String origin, Collection<String> texts) {
        return NamePattern.splitLists(texts).stream()
                .map(text -> parse(origin, text))
                .toList();
    }

    /** For just this column. */
    public static ColumnPattern exactly(String origin, TableName table, String column) {
        return new ColumnPattern(
                new TablePattern(origin, new NamePattern(table.schema(), true), new NamePattern(table.table(), true)),
                new NamePattern(column, true));
    }

    public boolean matches(TableName name, String columnName, Naming naming) {
        return column.matches(columnName, naming) && table.matches(name, naming);
    }

    @Override
    public String toString() {
        return table + "." + column;
    }
}

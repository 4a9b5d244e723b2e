package dev.observer.internal.config;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.TablePattern;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Which columns the repository helper stamps, and how SQLite spells a time. */
public record Timestamps(Columns defaults, Map<TablePattern, Columns> byTable, Format sqliteFormat) {

    /** How a time is stored where the database has no type for it. */
    public enum Format {
        /** As CURRENT_TIMESTAMP spells it, with milliseconds; but epoch milliseconds in an integer column. */
        TEXT,
        /** Such as 2024-01-02T03:04:05.678Z; but epoch milliseconds in an integer column. */
        ISO_8601,
        /** Seconds since 1970. */
        EPOCH_SECONDS,
        /** Milliseconds since 1970. */
        EPOCH_MILLIS
    }

    /** An empty name stands for no column. */
    public record Columns(String updated, String created) {}

    /** A table's own name counts before a pattern. */
    public Columns of(TableName table, Naming naming) {
        return byTable.entrySet().stream()
                .filter(entry -> entry.getKey().matches(table, naming))
                .min(Comparator.comparing(entry -> entry.getKey().hasWildcard()))
                .map(Map.Entry::getValue)
                .orElse(defaults);
    }

    /** The columns that are configured for this very table, which must therefore have them. A pattern's tables need not. */
    public List<String> namedFor(TableName table, Naming naming) {
        if (byTable.keySet().stream().noneMatch(name -> !name.hasWildcard() && name.matches(table, naming))) {
            return List.of();
        }
        Columns columns = of(table, naming);
        return Stream.of(columns.updated(), columns.created())
                .filter(name -> !name.isEmpty() && !name.equals(defaults.updated()) && !name.equals(defaults.created()))
                .toList();
    }
}

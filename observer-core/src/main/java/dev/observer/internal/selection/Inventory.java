package dev.observer.internal.selection;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.ConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a database holds, for checking a {@link Selection} against it.
 *
 * @param tables the tables that can be observed, with all their columns
 * @param unobservable relations that cannot, each with the reason
 * @param knownExclusions the excluded columns that have existed at some time
 */
public record Inventory(
        Naming naming,
        Set<String> schemas,
        Map<TableName, List<String>> tables,
        Map<TableName, String> unobservable,
        Set<ColumnPattern> knownExclusions) {

    /**
     * The warnings that the selection deserves.
     *
     * @param shared names whose tables may as well be in another database
     * @throws ConfigurationException if a secret could leak because its exclusion matches nothing
     */
    public List<String> check(Selection selection, Set<TablePattern> shared) {
        List<String> warnings = new ArrayList<>();
        for (ColumnPattern hidden : selection.hidden()) {
            if (!knownExclusions.contains(hidden)) {
                warnings.add(unknownColumn(hidden));
            }
        }
        selection.wanted().stream()
                .filter(filter -> !filter.wantsMessages())
                .forEach(filter -> warnings.addAll(check(filter, selection, shared)));
        selection.keysOnly().stream()
                .filter(pattern -> namesNothing(pattern) && !shared.contains(pattern))
                .forEach(pattern -> warnings.add(noSuchTable(pattern)));
        return warnings;
    }

    /** The warnings that one party's tables deserve. */
    private List<String> check(TableFilter filter, Selection selection, Set<TablePattern> shared) {
        List<String> warnings = new ArrayList<>();
        for (TablePattern pattern : filter.included()) {
            if (shared.contains(pattern) && lacks(pattern)) {
                continue;
            }
            if (namesNothing(pattern)) {
                warnings.add(unobservable.entrySet().stream()
                        .filter(relation -> pattern.matches(relation.getKey(), naming))
                        .map(relation -> names(pattern) + ", which cannot be observed: " + relation.getValue() + ".")
                        .findFirst()
                        .orElseGet(() -> noSuchTable(pattern) + " It will be observed once it exists."));
            } else if (!pattern.hasWildcard()
                    && matching(pattern)
                            .anyMatch(table -> TablePattern.anyMatches(selection.excluded(), table, naming))) {
                warnings.add(
                        names(pattern) + ", but that table is excluded, by observer.exclude-tables or as Flyway's own."
                                + " No listener will receive its changes.");
            }
        }
        return warnings;
    }

    /** A warning for each of the shared names that none of the databases has. They are given by their DataSources. */
    public static List<String> checkShared(Set<TablePattern> shared, Map<String, Inventory> databases) {
        return shared.stream()
                .filter(pattern -> databases.values().stream().allMatch(database -> database.lacks(pattern)))
                .map(pattern -> names(pattern) + ", but none of the DataSources " + databases.keySet()
                        + " has such a table."
                        + databases.values().stream()
                                .map(database -> database.nearestTable(pattern))
                                .filter(suggestion -> !suggestion.isEmpty())
                                .findFirst()
                                .orElse("")
                        + " It will be observed once it exists.")
                .toList();
    }

    private boolean lacks(TablePattern pattern) {
        return namesNothing(pattern) && unobservable.keySet().stream().noneMatch(name -> pattern.matches(name, naming));
    }

    private String unknownColumn(ColumnPattern hidden) {
        TablePattern table = hidden.table();
        String problem = table.origin() + " names \"" + hidden + "\", but ";
        List<String> columns = matching(table)
                .flatMap(name -> tables.getOrDefault(name, List.of()).stream())
                .toList();
        boolean mayComeLater =
                table.hasWildcard() || schemas.stream().noneMatch(schema -> table.matchesSchema(schema, naming));
        if (columns.isEmpty() && mayComeLater) {
            return problem + "no table matches yet. Check its spelling: a column that it misses will be published.";
        }
        throw new ConfigurationException(
                problem
                        + (columns.isEmpty()
                                ? "there is no such table, and none is known to have existed." + nearestTable(table)
                                : "there is no such column, and none is known to have existed."
                                        + Suggestions.didYouMean(hidden.column().text(), columns)),
                "Give the present name, so that the column cannot be published by mistake, or remove the entry if it is gone.");
    }

    private boolean namesNothing(TablePattern pattern) {
        return !pattern.hasWildcard() && matching(pattern).findAny().isEmpty();
    }

    private Stream<TableName> matching(TablePattern pattern) {
        return tables.keySet().stream().filter(name -> pattern.matches(name, naming));
    }

    private String noSuchTable(TablePattern pattern) {
        NamePattern schema = pattern.schema();
        return names(pattern) + ", but schema \"" + (schema == null ? naming.defaultSchema() : schema.text())
                + "\" has no such table." + nearestTable(pattern);
    }

    private String nearestTable(TablePattern pattern) {
        return Suggestions.didYouMean(
                pattern.toString(),
                tables.keySet().stream()
                        .map(name -> name.schema().equals(naming.defaultSchema()) ? name.table() : name.toString())
                        .toList());
    }

    private static String names(TablePattern pattern) {
        return pattern.origin() + " names \"" + pattern + "\"";
    }
}

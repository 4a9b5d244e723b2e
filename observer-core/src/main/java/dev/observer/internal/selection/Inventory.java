package dev.observer.internal.selection;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.ConfigurationException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    /** The reason that every database gives for a view. */
    private static final String VIEW = "it is a view, so name the tables that it reads";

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
                warnings.add(unknownColumn(hidden, selection));
            }
        }
        warnings.addAll(unheard(selection, shared).values());
        warnings.addAll(checkNames(selection.keysOnly(), shared));
        return warnings;
    }

    /** A warning for each of a setting's names that no table has. */
    public List<String> checkNames(List<TablePattern> names, Set<TablePattern> shared) {
        return names.stream()
                .filter(pattern -> namesNothing(pattern) && !shared.contains(pattern))
                .map(pattern -> obstacle(pattern)
                        .map(why -> names(pattern) + ", which cannot be observed: " + why + ".")
                        .orElseGet(() -> noSuchTable(pattern)))
                .toList();
    }

    /** The tables that are wanted by name and whose changes nobody will hear, each with a sentence that says why. */
    public Map<TablePattern, String> unheard(Selection selection, Set<TablePattern> shared) {
        Map<TablePattern, String> reasons = new LinkedHashMap<>();
        selection.wanted().stream()
                .filter(filter -> !filter.wantsMessages())
                .flatMap(filter -> filter.included().stream())
                .filter(pattern -> !(shared.contains(pattern) && lacks(pattern)))
                .forEach(pattern -> whyUnheard(pattern, selection).ifPresent(why -> reasons.put(pattern, why)));
        return reasons;
    }

    private Optional<String> whyUnheard(TablePattern pattern, Selection selection) {
        if (namesNothing(pattern)) {
            return Optional.of(obstacle(pattern)
                    .map(obstacle -> names(pattern) + ", which cannot be observed: " + obstacle + ".")
                    .orElseGet(() -> noSuchTable(pattern) + " It will be observed once it exists."));
        }
        boolean excluded = !pattern.hasWildcard()
                && matching(pattern).anyMatch(table -> TablePattern.anyMatches(selection.excluded(), table, naming));
        return excluded
                ? Optional.of(
                        names(pattern) + ", but that table is excluded, by observer.exclude-tables or as Flyway's own."
                                + " No listener will receive its changes.")
                : Optional.empty();
    }

    private Optional<String> obstacle(TablePattern pattern) {
        return unobservable.entrySet().stream()
                .filter(relation -> pattern.matches(relation.getKey(), naming))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    public boolean isView(TablePattern pattern) {
        return namesNothing(pattern) && obstacle(pattern).filter(VIEW::equals).isPresent();
    }

    /** Whether nothing has a name that matches, so that its table may be created later. */
    public boolean mayYetHave(TablePattern pattern) {
        return matching(pattern).findAny().isEmpty() && obstacle(pattern).isEmpty();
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
        return !pattern.hasWildcard() && mayYetHave(pattern);
    }

    private String unknownColumn(ColumnPattern hidden, Selection selection) {
        TablePattern table = hidden.table();
        String problem = table.origin() + " names \"" + hidden + "\", but ";
        List<String> columns = matching(table)
                .flatMap(name -> tables.getOrDefault(name, List.of()).stream())
                .toList();
        boolean mayComeLater =
                table.hasWildcard() || schemas.stream().noneMatch(schema -> table.matchesSchema(schema, naming));
        if (columns.isEmpty() && mayComeLater) {
            List<String> published = publishedInstead(hidden, selection);
            if (published.isEmpty()) {
                return problem + "no table matches yet. Check its spelling: a column that it misses will be published.";
            }
            throw new ConfigurationException(
                    problem + "no table matches, and " + published + " would be published.",
                    "Correct the entry. If it is for a table that is yet to come, exclude those columns or their tables"
                            + " too, or create that table first.");
        }
        throw new ConfigurationException(
                problem
                        + (columns.isEmpty()
                                ? "there is no such table, and none is known to have existed." + nearestTable(table)
                                : "there is no such column, and none is known to have existed."
                                        + Suggestions.didYouMean(hidden.column().text(), columns)),
                "Give the present name, so that the column cannot be published by mistake, or remove the entry if it is gone.");
    }

    /** The published columns that an entry would match but for its unknown schema, or else but for its table. */
    private List<String> publishedInstead(ColumnPattern hidden, Selection selection) {
        boolean schemaExists =
                schemas.stream().anyMatch(schema -> hidden.table().matchesSchema(schema, naming));
        boolean anyColumn = hidden.column().matches("", naming);
        return tables.entrySet().stream()
                .filter(table -> selection.observes(table.getKey(), naming)
                        && !naming.system().holdsMessages(table.getKey()))
                .filter(table -> schemaExists
                        ? !anyColumn
                                && hidden.table().matchesSchema(table.getKey().schema(), naming)
                        : hidden.table().table().matches(table.getKey().table(), naming))
                .flatMap(table -> table.getValue().stream()
                        .filter(column -> hidden.column().matches(column, naming))
                        .filter(column -> selection.hidden().stream()
                                .noneMatch(other -> other.matches(table.getKey(), column, naming)))
                        .map(column -> table.getKey() + "." + column))
                .sorted()
                .limit(5)
                .toList();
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

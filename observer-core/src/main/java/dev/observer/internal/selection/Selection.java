package dev.observer.internal.selection;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What to capture, as the properties and all listeners together want it at one moment. */
public record Selection(
        List<TableFilter> wanted,
        List<TablePattern> excluded,
        List<TablePattern> keysOnly,
        List<ColumnPattern> hidden) {

    public boolean isEmpty() {
        return wanted.isEmpty();
    }

    /** The entries whose columns are followed through DDL: the hidden ones, and those that any party withholds. */
    public List<ColumnPattern> followed() {
        return Stream.concat(hidden.stream(), wanted.stream().flatMap(filter -> filter.withheld().stream()))
                .distinct()
                .toList();
    }

    public boolean wantsMessages() {
        return wanted.stream().anyMatch(TableFilter::wantsMessages);
    }

    /**
     * The part that a filter receives.
     *
     * @throws IllegalArgumentException if it names a table that is not observed
     */
    public Selection narrowedTo(TableFilter filter, Naming naming) {
        for (TablePattern pattern : filter.included()) {
            if (pattern.spellings(naming).noneMatch(table -> pattern.hasWildcard() || observes(table, naming))) {
                throw new IllegalArgumentException(pattern.origin() + " names \"" + pattern
                        + "\", which is not observed all the time. Add it to observer.tables.");
            }
        }
        return new Selection(
                filter.included().isEmpty()
                        ? wanted.stream().filter(TableFilter::isShared).toList()
                        : List.of(filter),
                excluded,
                keysOnly,
                hidden);
    }

    public boolean observes(TableName table, Naming naming) {
        return wanted.stream().anyMatch(filter -> filter.wants(table, naming))
                && !TablePattern.anyMatches(excluded, table, naming);
    }

    /**
     * The tables that a gap names: the observed ones among those that are known to have existed, and any that is wanted by
     * name. If that leaves none, the patterns stand for whatever tables have come and gone.
     */
    public List<TableName> gapTables(Collection<TableName> known, Naming naming) {
        List<TablePattern> unmatched = wanted.stream()
                .filter(filter -> !filter.wantsMessages())
                .flatMap(filter -> filter.included().stream())
                .filter(pattern -> known.stream().noneMatch(table -> pattern.matches(table, naming)))
                .toList();
        Stream<TableName> named =
                unmatched.stream().filter(pattern -> !pattern.hasWildcard()).map(pattern -> pattern.asTable(naming));
        List<TableName> tables = observed(Stream.concat(known.stream(), named), naming);
        return tables.isEmpty() ? observed(unmatched.stream().map(pattern -> pattern.asTable(naming)), naming) : tables;
    }

    private List<TableName> observed(Stream<TableName> tables, Naming naming) {
        return tables.filter(table -> observes(table, naming))
                .distinct()
                .sorted(Comparator.comparing(TableName::toString))
                .toList();
    }

    /** Whether the table is observed only for parties that keep it to themselves. */
    public boolean isExclusive(TableName table, Naming naming) {
        List<TableFilter> parties =
                wanted.stream().filter(filter -> filter.wants(table, naming)).toList();
        return !parties.isEmpty() && parties.stream().allMatch(TableFilter::exclusive);
    }

    public boolean isKeysOnly(TableName table, Naming naming) {
        return TablePattern.anyMatches(keysOnly, table, naming);
    }

    public Selection with(TableFilter filter) {
        return filter.included().isEmpty() ? this : new Selection(plus(wanted, filter), excluded, keysOnly, hidden);
    }

    /** Undoes one call of {@link #with}. */
    public Selection without(TableFilter filter) {
        List<TableFilter> rest = new ArrayList<>(wanted);
        return rest.remove(filter) ? new Selection(List.copyOf(rest), excluded, keysOnly, hidden) : this;
    }

    public Selection distinct() {
        return new Selection(wanted.stream().distinct().toList(), excluded, keysOnly, hidden);
    }

    public Selection excluding(TablePattern pattern) {
        return excluded.contains(pattern) ? this : new Selection(wanted, plus(excluded, pattern), keysOnly, hidden);
    }

    private static <T> List<T> plus(List<T> list, T element) {
        return Stream.concat(list.stream(), Stream.of(element)).toList();
    }
}

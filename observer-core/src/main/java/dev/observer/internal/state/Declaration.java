package dev.observer.internal.state;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables that a consumer is declared with.
 *
 * @param filters one for each of its methods
 */
public record Declaration(List<DeclaredFilter> filters, boolean snapshot) {

    private record Wanted(String table, Set<String> excluded) {}

    public static Declaration of(ConsumerSpec consumer) {
        return new Declaration(sorted(consumer.tables().stream().map(DeclaredFilter::of)), consumer.snapshot());
    }

    private static List<DeclaredFilter> sorted(Stream<DeclaredFilter> filters) {
        return filters.distinct()
                .sorted(Comparator.comparing(DeclaredFilter::toString))
                .toList();
    }

    /** The order of the tables, and how they are spread over methods, make no difference. */
    public boolean sameAs(Declaration other) {
        return snapshot == other.snapshot && wanted(filters).equals(wanted(other.filters));
    }

    /** Whether one of its patterns is this name, in quotes. */
    public boolean names(String table) {
        return filters.stream().anyMatch(filter -> filter.included().contains(SqlText.quote(table)));
    }

    /** Its tables under the application's exclusions, for an instance that may not declare it. */
    public Selection within(Selection all) {
        return new Selection(
                filters.stream().map(DeclaredFilter::parsed).toList(), all.excluded(), all.keysOnly(), all.hidden());
    }

    private static Set<Wanted> wanted(List<DeclaredFilter> filters) {
        return filters.stream()
                .flatMap(filter ->
                        filter.included().stream().map(table -> new Wanted(table, Set.copyOf(filter.excluded()))))
                .collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return filters.stream().map(DeclaredFilter::toString).collect(Collectors.joining())
                + (snapshot ? " and snapshots" : "");
    }
}

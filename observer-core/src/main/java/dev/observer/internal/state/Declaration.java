package dev.observer.internal.state;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringUtils;

/**
 * The tables that a consumer is declared with.
 *
 * @param filters one for each of its methods
 * @param leftOut the tables that an earlier declaration had and a later one lacked. Their changes were passed over, or not
 *     logged at all
 */
public record Declaration(List<DeclaredFilter> filters, boolean snapshot, List<DeclaredFilter> leftOut) {

    private record Wanted(String table, Set<String> excluded) {

        DeclaredFilter filter() {
            return new DeclaredFilter(List.of(table), excluded.stream().sorted().toList());
        }

        boolean covers(Wanted other) {
            return (table.equals(other.table) || matchesAllOf(other.table))
                    && excluded.stream()
                            .allMatch(ours -> other.excluded.contains(ours) || !mayMatch(ours, other.table));
        }

        /** Goes by the table's own name alone, in any case, and takes two patterns or a quoted name to overlap. */
        private static boolean mayMatch(String pattern, String other) {
            return other.contains("*")
                    || (pattern + other).contains("\"")
                    || PatternMatchUtils.simpleMatch(
                            SqlText.fold(StringUtils.unqualify(pattern)), SqlText.fold(StringUtils.unqualify(other)));
        }

        private boolean matchesAllOf(String other) {
            return !(table + other).contains("\"")
                    && (table.equals("*.*")
                            || (table.contains(".") == other.contains(".")
                                    && PatternMatchUtils.simpleMatch(table, other)));
        }
    }

    public static Declaration of(ConsumerSpec consumer) {
        return new Declaration(
                sorted(consumer.tables().stream().map(DeclaredFilter::of)), consumer.snapshot(), List.of());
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

    /** Whether it surely wants every change that the other wants. */
    public boolean covers(Declaration other) {
        return covers(other.filters);
    }

    private boolean covers(List<DeclaredFilter> others) {
        Set<Wanted> own = wanted(filters);
        return wanted(others).stream().allMatch(theirs -> own.stream().anyMatch(ours -> ours.covers(theirs)));
    }

    /** Whether one of its patterns is this name, in quotes. */
    public boolean names(String table) {
        return filters.stream().anyMatch(filter -> filter.included().contains(SqlText.quote(table)));
    }

    /** Whether a table that was left out is back, and it has yet to hear that it lacks changes to it. */
    public boolean hasMissed() {
        return leftOut.stream().anyMatch(table -> covers(List.of(table)));
    }

    /** The same, once it has heard. */
    Declaration settled() {
        return new Declaration(
                filters,
                snapshot,
                leftOut.stream().filter(table -> !covers(List.of(table))).toList());
    }

    /** The same, in place of another. */
    Declaration replacing(Declaration former) {
        Stream<DeclaredFilter> dropped =
                wanted(former.filters).stream().map(Wanted::filter).filter(table -> !covers(List.of(table)));
        return new Declaration(filters, snapshot, sorted(Stream.concat(former.leftOut.stream(), dropped)));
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

package dev.observer.internal.state;

import static java.util.stream.Collectors.toSet;

import dev.observer.Position;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.SqlText;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringUtils;

/**
 * The tables that a consumer is declared with, as its column {@code tables} holds them: {@code [a, b]-[excluded]} for
 * each of its methods.
 *
 * @param signature as {@link ConsumerSpec#signature()} gives it
 * @param widenedAt where the cursor was when it added tables, unless it has run since. An instance of format 1 goes on with
 *     its own tables, whatever is stored
 * @param leftOut the tables that an earlier declaration had and a later one lacked, each as a signature. Their changes were
 *     passed over, or not logged at all
 */
public record Declaration(
        String signature, boolean snapshot, @Nullable LogPosition widenedAt, List<String> leftOut) {

    // Both are kept in the same column, so that a database of format 1 and its instances can share the row.
    private static final String WIDENED = "\nwidened at ";
    private static final String LEFT_OUT = "\nleft out ";

    private static final Pattern FILTER =
            Pattern.compile("\\[((?:\"[^\"]*+\"|[^\"\\]]++)*+)]-\\[((?:\"[^\"]*+\"|[^\"\\]]++)*+)]");

    private record Wanted(String table, Set<String> excluded) {

        String signature() {
            return table.startsWith("[") ? table : "[" + table + "]-" + new TreeSet<>(excluded);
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
        return new Declaration(consumer.signature(), consumer.snapshot(), null, List.of());
    }

    static Declaration parse(String stored, boolean snapshot) {
        List<String> lines = List.of(stored.split(LEFT_OUT, -1));
        String[] head = lines.get(0).split(WIDENED, 2);
        return new Declaration(
                head[0],
                snapshot,
                head.length == 1 ? null : LogPosition.of(Position.parse(head[1])),
                lines.subList(1, lines.size()));
    }

    String text() {
        return signature
                + (widenedAt == null ? "" : WIDENED + widenedAt.position())
                + leftOut.stream().map(LEFT_OUT::concat).collect(Collectors.joining());
    }

    /** The order of the tables, and how they are spread over methods, make no difference. */
    public boolean sameAs(Declaration other) {
        return snapshot == other.snapshot && sameTables(signature, other.signature);
    }

    /** Whether it surely wants every change that the other wants. */
    public boolean covers(Declaration other) {
        return covers(other.signature);
    }

    private boolean covers(String other) {
        Set<Wanted> own = wanted(signature);
        return wanted(other).stream().allMatch(theirs -> own.stream().anyMatch(ours -> ours.covers(theirs)));
    }

    /** Whether it has yet to hear of changes to its tables that it lacks, with the cursor at this place. */
    public boolean hasMissed(LogPosition position) {
        return (widenedAt != null && (snapshot || !widenedAt.covers(position)))
                || leftOut.stream().anyMatch(this::covers);
    }

    /** The same, once it has heard. */
    public Declaration settled() {
        return new Declaration(
                signature,
                snapshot,
                null,
                leftOut.stream().filter(table -> !covers(table)).toList());
    }

    /** The same, in place of another whose cursor is at this place. */
    Declaration replacing(Declaration former, LogPosition position) {
        Stream<String> dropped = wanted(former.signature).stream()
                .map(Wanted::signature)
                .filter(table -> !covers(table))
                .sorted();
        return new Declaration(
                signature,
                snapshot,
                former.covers(this)
                        ? (covers(former) ? former.widenedAt : null)
                        : Objects.requireNonNullElse(former.widenedAt, position),
                Stream.concat(former.leftOut.stream(), dropped).distinct().toList());
    }

    /** Its tables under the application's exclusions, for an instance that may not declare it. All, if they cannot be made out. */
    public Selection within(Selection all) {
        List<TableFilter> filters = FILTER.matcher(signature).replaceAll("").isEmpty()
                ? FILTER.matcher(signature)
                        .results()
                        .map(filter -> new TableFilter(patterns(filter.group(1)), patterns(filter.group(2))))
                        .toList()
                : List.of(new TableFilter(patterns("*.*"), List.of()));
        return new Selection(filters, all.excluded(), all.keysOnly(), all.hidden());
    }

    private static List<TablePattern> patterns(String list) {
        return TablePattern.parseAll("A durable consumer", List.of(list));
    }

    private static boolean sameTables(String one, String other) {
        return wanted(one).equals(wanted(other));
    }

    private static Set<Wanted> wanted(String signature) {
        // A name with a bracket or an odd quote in it cannot be taken apart, and is compared as a whole.
        if (!FILTER.matcher(signature).replaceAll("").isEmpty()) {
            return Set.of(new Wanted(signature, Set.of()));
        }
        return FILTER.matcher(signature)
                .results()
                .flatMap(filter ->
                        names(filter.group(1)).stream().map(table -> new Wanted(table, names(filter.group(2)))))
                .collect(toSet());
    }

    private static Set<String> names(String list) {
        return Set.copyOf(NamePattern.splitLists(List.of(list)));
    }

    @Override
    public String toString() {
        return signature.replace("-[]", "").replace("]-[", "] without [") + (snapshot ? " and snapshots" : "");
    }
}

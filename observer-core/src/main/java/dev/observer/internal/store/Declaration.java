package dev.observer.internal.store;

import static java.util.stream.Collectors.toSet;

import dev.observer.Position;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables that a consumer is declared with, as its column {@code tables} holds them: {@code [a, b]-[excluded]} for
 * each of its methods.
 *
 * @param signature as {@link ConsumerSpec#signature()} gives it
 * @param waiting the tables that some instance has been declared with and another without, so that the cursor may have passed
 *     their changes over
 */
public record Declaration(String signature, boolean snapshot, List<Waiting> waiting) {

    /** It is kept in the same column, so that a database of format 1 and its instances can share the row. */
    private static final String WAITING = "\nwaiting since ";

    private static final Pattern FILTER =
            Pattern.compile("\\[((?:\"[^\"]*+\"|[^\"\\]]++)*+)]-\\[((?:\"[^\"]*+\"|[^\"\\]]++)*+)]");

    /** {@code since} is where the cursor was when the table was first left out. */
    record Waiting(LogPosition since, String signature) {

        static Waiting parse(String line) {
            int space = line.indexOf(' ');
            return new Waiting(LogPosition.of(Position.parse(line.substring(0, space))), line.substring(space + 1));
        }

        String text() {
            return WAITING + since.position() + " " + signature;
        }
    }

    private record Wanted(String table, Set<String> excluded) {

        String signature() {
            return table.startsWith("[") ? table : "[" + table + "]-" + new TreeSet<>(excluded);
        }
    }

    public static Declaration of(ConsumerSpec consumer) {
        return new Declaration(consumer.signature(), consumer.snapshot(), List.of());
    }

    static Declaration parse(String stored, boolean snapshot) {
        String[] lines = stored.split(WAITING, -1);
        return new Declaration(
                lines[0],
                snapshot,
                Arrays.stream(lines).skip(1).map(Waiting::parse).toList());
    }

    String text() {
        return signature + waiting.stream().map(Waiting::text).collect(Collectors.joining());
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
        return wanted(other).stream()
                .allMatch(theirs -> own.stream()
                        .anyMatch(ours -> ours.table().equals(theirs.table())
                                && theirs.excluded().containsAll(ours.excluded())));
    }

    /** Since where each of its own tables has been waiting. */
    public List<LogPosition> waitingSince() {
        return waiting.stream()
                .filter(table -> covers(table.signature()))
                .map(Waiting::since)
                .toList();
    }

    /** The same, with none of its own tables waiting. */
    Declaration settled() {
        return new Declaration(
                signature,
                snapshot,
                waiting.stream().filter(table -> !covers(table.signature())).toList());
    }

    /**
     * The same, in place of another. A table that only one of the two has begins to wait, even one that this adds: an instance
     * of format 1 goes on with its own tables, whatever is stored.
     */
    Declaration replacing(Declaration former, LogPosition place) {
        Stream<Waiting> added = Stream.of(this, former)
                .flatMap(either -> wanted(either.signature).stream())
                .map(Wanted::signature)
                .filter(table -> !(covers(table) && former.covers(table)))
                .filter(table -> former.waiting.stream().map(Waiting::signature).noneMatch(table::equals))
                .sorted()
                .map(table -> new Waiting(place, table));
        return new Declaration(
                signature,
                snapshot,
                Stream.concat(former.waiting.stream(), added).toList());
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

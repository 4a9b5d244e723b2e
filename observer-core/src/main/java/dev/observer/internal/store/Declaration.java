package dev.observer.internal.store;

import static java.util.stream.Collectors.toSet;

import dev.observer.Position;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a consumer is declared with, as its column {@code tables} holds them: {@code [a, b]-[excluded]} for
 * each of its methods.
 *
 * @param signature as {@link ConsumerSpec#signature()} gives it
 * @param waiting a declaration that no instance has run since the cursor was at some place, and whose changes others may have passed over since; or null
 */
public record Declaration(
        String signature, boolean snapshot, @Nullable Waiting waiting) {

    /** It is kept in the same column, so that a database of format 1 and its instances can share the row. */
    private static final String WAITING = "\nwaiting since ";

    private static final Pattern FILTER =
            Pattern.compile("\\[((?:\"[^\"]*+\"|[^\"\\]]++)*+)]-\\[((?:\"[^\"]*+\"|[^\"\\]]++)*+)]");

    record Waiting(LogPosition since, String signature) {}

    private record Wanted(String table, Set<String> excluded) {}

    public static Declaration of(ConsumerSpec consumer) {
        return new Declaration(consumer.signature(), consumer.snapshot(), null);
    }

    static Declaration parse(String stored, boolean snapshot) {
        int end = stored.indexOf(WAITING);
        if (end < 0) {
            return new Declaration(stored, snapshot, null);
        }
        int space = stored.indexOf(' ', end + WAITING.length());
        LogPosition since = LogPosition.of(Position.parse(stored.substring(end + WAITING.length(), space)));
        return new Declaration(stored.substring(0, end), snapshot, new Waiting(since, stored.substring(space + 1)));
    }

    String text() {
        return waiting == null
                ? signature
                : signature + WAITING + waiting.since().position() + " " + waiting.signature();
    }

    /** The order of the tables, and how they are spread over methods, make no difference. */
    public boolean sameAs(Declaration other) {
        return snapshot == other.snapshot && sameTables(signature, other.signature);
    }

    /** Whether it surely wants every change that the other wants. */
    public boolean covers(Declaration other) {
        Set<Wanted> own = wanted(signature);
        return wanted(other.signature).stream()
                .allMatch(theirs -> own.stream()
                        .anyMatch(ours -> ours.table().equals(theirs.table())
                                && theirs.excluded().containsAll(ours.excluded())));
    }

    /** Since where the other has been waiting, or null if it has not. */
    @Nullable
    public LogPosition waitingSince(Declaration other) {
        return waiting != null && sameTables(waiting.signature(), other.signature) ? waiting.since() : null;
    }

    /** The same, with another waiting since a place; or with none, if that is null. */
    Declaration with(Declaration other, @Nullable LogPosition since) {
        return new Declaration(signature, snapshot, since == null ? null : new Waiting(since, other.signature));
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

package dev.observer.internal.state;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of which a listener's copy may be wrong. A consumer's are saved with its cursor.
 *
 * @param all whether every table counts as {@code unsent}
 * @param unsent those of which it lacks rows or changes. It gets none of their changes until it has had their rows
 * @param outdated those whose log is whole, as after a migration. Their changes go on until their rows are sent
 * @param snapshot the one that is under way. A table leaves the sets when its start is signalled, and is back if it must start again
 */
public record StaleTables(
        boolean all,
        Set<TableName> unsent,
        Set<TableName> outdated,
        @Nullable SnapshotCursor snapshot) {

    public static final StaleTables NONE = new StaleTables(false, Set.of(), Set.of(), null);
    public static final StaleTables ALL = new StaleTables(true, Set.of(), Set.of(), null);

    private static final Pattern STORED_NAME = Pattern.compile("\"((?:[^\"]++|\"\")*+)\"\\.\"((?:[^\"]++|\"\")*+)\"");

    public static StaleTables unsent(Collection<TableName> tables) {
        return new StaleTables(false, Set.copyOf(tables), Set.of(), null);
    }

    public static StaleTables outdated(Collection<TableName> tables) {
        return new StaleTables(false, Set.of(), Set.copyOf(tables), null);
    }

    /** What an entry of the log does to a copy. */
    public static StaleTables after(Entry entry) {
        if (entry instanceof Entry.Gap) {
            return unsent(entry.tables());
        }
        // A rename takes the rows from one name to another.
        return entry instanceof Entry.Ddl ddl && (ddl.requiresReread() || ddl.previousTable() != null)
                ? outdated(entry.tables())
                : NONE;
    }

    public boolean isEmpty() {
        return !asksForRows() && snapshot == null;
    }

    /** Whether any table has yet to start. */
    public boolean asksForRows() {
        return all || !unsent.isEmpty() || !outdated.isEmpty();
    }

    /** Those that it has by name. Some may no longer exist. */
    public Set<TableName> named() {
        return union(unsent, outdated);
    }

    /** Whether the changes to all of these tables are held back. */
    public boolean withholds(Collection<TableName> tables) {
        return all || withheld().containsAll(tables);
    }

    private Set<TableName> withheld() {
        return snapshot == null ? unsent : union(unsent, Set.copyOf(snapshot.notBegun()));
    }

    StaleTables with(@Nullable SnapshotCursor next) {
        return new StaleTables(all, unsent, outdated, next);
    }

    public StaleTables plus(StaleTables more) {
        return new StaleTables(all || more.all, union(unsent, more.unsent), union(outdated, more.outdated), snapshot);
    }

    /** What is left once these have been sent. If it had {@code all}, they must be all. */
    public StaleTables minus(Set<TableName> sent) {
        return new StaleTables(false, difference(unsent, sent), difference(outdated, sent), snapshot);
    }

    /** The chunks without the entries that are held back. */
    public List<Chunk> without(List<Chunk> chunks) {
        Set<TableName> withheld = withheld();
        if (!all && withheld.isEmpty()) {
            return chunks;
        }
        return Chunk.replacingEntries(
                chunks, (chunk, entry) -> all || withheld.containsAll(entry.tables()) ? List.of() : List.of(entry));
    }

    private static Set<TableName> union(Set<TableName> some, Set<TableName> others) {
        return Stream.concat(some.stream(), others.stream()).collect(Collectors.toUnmodifiableSet());
    }

    private static Set<TableName> difference(Set<TableName> some, Set<TableName> others) {
        return some.stream().filter(table -> !others.contains(table)).collect(Collectors.toUnmodifiableSet());
    }

    /** Such as {@code "public"."a", "public"."b"}. */
    static String encode(Collection<TableName> tables) {
        return tables.stream()
                .map(table -> SqlText.quote(table.schema(), table.table()))
                .sorted()
                .collect(Collectors.joining(", "));
    }

    static Set<TableName> decode(@Nullable String stored) {
        return STORED_NAME
                .matcher(stored == null ? "" : stored)
                .results()
                .map(name -> new TableName(
                        name.group(1).replace("\"\"", "\""), name.group(2).replace("\"\"", "\"")))
                .collect(Collectors.toUnmodifiableSet());
    }
}

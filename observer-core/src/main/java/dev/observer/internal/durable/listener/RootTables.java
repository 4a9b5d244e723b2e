package dev.observer.internal.durable.listener;

import dev.observer.Operation;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import java.util.List;

/**
 * What sets apart the tables of methods that take keys. An included table is heard only to name roots, so nobody holds a
 * copy of it: it is in no snapshot, and its method makes up for a gap by naming every root.
 *
 * @param copied the tables that are not merely included; empty if that is all of them
 * @param untold the roots of whose truncates no method can be told, since their keys are gone
 */
public record RootTables(List<TableFilter> copied, List<TableFilter> untold) {

    public static final RootTables NONE = new RootTables(List.of(), List.of());

    Selection copied(Selection all) {
        return copied.isEmpty() ? all : new Selection(copied, all.excluded(), all.keysOnly(), all.hidden());
    }

    boolean isOnlyIncluded(TableName table, Naming naming) {
        return !copied.isEmpty() && copied.stream().noneMatch(filter -> filter.receives(table, naming));
    }

    boolean areOnlyIncluded(List<TableName> tables, Naming naming) {
        return !copied.isEmpty() && tables.stream().allMatch(table -> isOnlyIncluded(table, naming));
    }

    /** Puts a gap in place of each truncate that would otherwise go unheard. */
    List<Chunk> asTold(List<Chunk> chunks, Naming naming) {
        return untold.isEmpty()
                ? chunks
                : Chunk.replacingEntries(chunks, (chunk, entry) -> List.of(asTold(entry, naming)));
    }

    private Entry asTold(Entry entry, Naming naming) {
        return entry instanceof Entry.Change change
                        && change.operation() == Operation.TRUNCATE
                        && untold.stream()
                                .anyMatch(root -> root.receives(change.layout().table(), naming))
                ? new Entry.Gap(
                        entry.ordinal(),
                        entry.at(),
                        entry.tables(),
                        "the table was truncated, and the keys that it had are not known")
                : entry;
    }
}

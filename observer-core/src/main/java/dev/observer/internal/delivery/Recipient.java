package dev.observer.internal.delivery;

import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.TableFilter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** One listener with its tables. It narrows each chunk's events to what the listener asked for. */
final class Recipient {

    private final TableFilter filter;
    private final Listener listener;
    private final BiPredicate<TableName, Naming> exclusive;
    private final Map<TableName, Boolean> received = new HashMap<>();
    private final List<RowChange> part = new ArrayList<>();
    private boolean inTransaction;

    Recipient(TableFilter filter, Listener listener) {
        this(filter, listener, (table, naming) -> false);
    }

    /** It does not receive an exclusive table unless it names tables. */
    Recipient(TableFilter filter, Listener listener, BiPredicate<TableName, Naming> exclusive) {
        this.exclusive = exclusive;
        this.filter = filter;
        this.listener = listener;
    }

    Listener listener() {
        return listener;
    }

    void offer(Chunk chunk, Entry entry, DatabaseEvent event, Events events) {
        if (!receivesAny(entry.tables(), events.naming())) {
            return;
        }
        if (entry instanceof Entry.Gap gap
                && !receivesAny(gap.tablesFor((table, operation) -> listener.hears(operation)), events.naming())) {
            return;
        }
        if (entry instanceof Entry.Ddl ddl
                && !ddl.tables().stream().allMatch(table -> receivesAny(List.of(table), events.naming()))) {
            listener.on(events.of(chunk, ddl.requiringReread()));
            return;
        }
        if (event instanceof RowChange change) {
            if (!listener.wants(change)) {
                return;
            }
            part.add(change);
            String trace =
                    entry instanceof Entry.Change stored ? stored.context().get(Traces.KEY) : null;
            if (trace != null && listener.isCalledWith(change)) {
                events.traces().continuing(trace, change.operation() + " " + change.table(), () -> listener.on(event));
                return;
            }
        }
        listener.on(event);
    }

    void endPart(Chunk chunk, Events events) {
        // A transaction's own last part has rows, so a gap that stands by itself has cut it short.
        inTransaction &= !(chunk.entries().size() == 1 && chunk.lastEntry() instanceof Entry.Gap);
        // Who was told that more would come is told of the end, even if the final part has nothing for them.
        if (!part.isEmpty() || (inTransaction && chunk.last())) {
            ChangeSet set = events.changeSet(chunk, part);
            part.clear();
            inTransaction = !chunk.last();
            listener.on(set);
        }
    }

    /** Forgets the rows of a chunk whose delivery broke off. */
    void discardPart() {
        part.clear();
    }

    boolean receivesAny(List<TableName> tables, Naming naming) {
        for (TableName table : tables) {
            if (received.computeIfAbsent(table, name -> filter.receives(name, naming))
                    && !(filter.included().isEmpty() && exclusive.test(table, naming))) {
                return true;
            }
        }
        return false;
    }
}

package dev.observer.internal.durable.listener;

import dev.observer.SchemaChange;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.TableName;
import java.util.HashSet;
import java.util.Set;

/**
 * The tables that a listener has seen created, and never written. A migration of one leaves no copy wrong, and every new
 * database goes through its whole history of those.
 */
final class EmptyTables {

    private final Set<TableName> tables = new HashSet<>();

    /** It must be given each entry once, in order. True for a schema change of an empty table. */
    boolean follow(Entry entry) {
        if (entry instanceof Entry.Ddl ddl) {
            boolean empty = ddl.kind() == SchemaChange.Kind.CREATED
                    ? !ddl.requiresReread()
                    : tables.contains(ddl.tables().get(ddl.tables().size() - 1)) && !mayBeReplaced(ddl);
            ddl.tables().forEach(tables::remove);
            if (empty && ddl.kind() != SchemaChange.Kind.DROPPED) {
                tables.add(ddl.table());
            }
            return empty;
        }
        if (!tables.isEmpty()) {
            entry.tables().forEach(tables::remove);
        }
        return false;
    }

    /** Of another client's DDL only the net effect may be known, so another table may have taken the name. */
    private static boolean mayBeReplaced(Entry.Ddl ddl) {
        return ddl.kind() == SchemaChange.Kind.ALTERED && ddl.renamedColumns() == null;
    }

    /** For when entries are left out, or come again. */
    void forget() {
        tables.clear();
    }
}

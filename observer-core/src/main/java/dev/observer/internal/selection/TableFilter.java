package dev.observer.internal.selection;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import java.util.List;

/**
 * The tables that one party wants.
 *
 * @param wantsMessages whether they are Observer's tables of messages, and not the application's
 * @param withheld the columns that it does not pass on. They are logged for others, but followed through DDL for it
 * @param exclusive whether its tables are kept from those who name none, unless another party wants them too
 */
public record TableFilter(
        List<TablePattern> included,
        List<TablePattern> excluded,
        boolean wantsMessages,
        List<ColumnPattern> withheld,
        boolean exclusive) {

    /** Asks for no table, and receives all that others asked for. */
    public static final TableFilter ANY = new TableFilter(List.of(), List.of());

    public TableFilter(List<TablePattern> included, List<TablePattern> excluded) {
        this(included, excluded, false);
    }

    public TableFilter(List<TablePattern> included, List<TablePattern> excluded, boolean wantsMessages) {
        this(included, excluded, wantsMessages, List.of(), false);
    }

    public TableFilter withholding(List<ColumnPattern> columns) {
        return new TableFilter(included, excluded, wantsMessages, columns, exclusive);
    }

    public static TableFilter exclusive(List<TablePattern> tables) {
        return new TableFilter(tables, List.of(), false, List.of(), true);
    }

    /** Whether those who name no table receive its tables. */
    public boolean isShared() {
        return !wantsMessages && !exclusive;
    }

    /** Whether the table is to be observed for this party's sake. */
    public boolean wants(TableName table, Naming naming) {
        return !included.isEmpty() && receives(table, naming);
    }

    /** Whether this party is told of the table, once it is observed. */
    public boolean receives(TableName table, Naming naming) {
        return (included.isEmpty() ? !naming.system().holdsMessages(table) : includes(table, naming))
                && !TablePattern.anyMatches(excluded, table, naming);
    }

    /** No wildcard includes a tool's working table. One that excludes a table or a column does apply to it. */
    private boolean includes(TableName table, Naming naming) {
        return naming.system().isWorkingTable(table)
                ? included.stream()
                        .anyMatch(pattern -> !pattern.table().hasWildcard() && pattern.matches(table, naming))
                : TablePattern.anyMatches(included, table, naming);
    }
}

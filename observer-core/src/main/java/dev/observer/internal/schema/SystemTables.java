package dev.observer.internal.schema;

import java.util.Arrays;

/** Knows which tables are Observer's own. Those of messages are captured like any other, but only for who names them exactly. */
public record SystemTables(String prefix) {

    public String name(MessageTable table) {
        return table.name(prefix);
    }

    public boolean holdsMessages(TableName table) {
        return table.table().startsWith(prefix)
                && Arrays.stream(MessageTable.values())
                        .anyMatch(own -> name(own).equals(table.table()));
    }
}

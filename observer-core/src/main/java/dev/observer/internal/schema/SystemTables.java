package dev.observer.internal.schema;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Knows which tables are not the application's. Observer's tables of messages are captured like any other, but only for who names
 * them exactly.
 *
 * @param schema the one that has the tables of messages, besides one that is named as the prefix; null if any may
 * @param workingTables the names that tools give their copies of a table while they alter it, or null if none does
 */
public record SystemTables(
        String prefix, @Nullable String schema, @Nullable Pattern workingTables) {

    public SystemTables(String prefix) {
        this(prefix, null, null);
    }

    public boolean isWorkingTable(TableName table) {
        return workingTables != null && workingTables.matcher(table.table()).matches();
    }

    public String name(MessageTable table) {
        return table.name(prefix);
    }

    public boolean holdsMessages(TableName table) {
        return table.table().startsWith(prefix)
                && (schema == null || schema.equals(table.schema()) || prefix.equals(table.schema()))
                && Arrays.stream(MessageTable.values())
                        .anyMatch(own -> name(own).equals(table.table()));
    }
}

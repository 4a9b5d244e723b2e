package dev.observer.internal.schema;

import org.jspecify.annotations.Nullable;

/** A table, spelled as the database's catalog spells it. */
public record TableName(String schema, String table) {

    /** Null unless it is one of Observer's tables of messages. */
    public @Nullable MessageTable messages() {
        return MessageTable.of(table);
    }

    @Override
    public String toString() {
        return schema + "." + table;
    }
}

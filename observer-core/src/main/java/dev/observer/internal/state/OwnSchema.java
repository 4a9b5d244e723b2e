package dev.observer.internal.state;

import dev.observer.internal.schema.MessageTable;

/** Where one database keeps Observer's tables, and how it writes to them. */
public interface OwnSchema {

    /** One of Observer's tables, such as {@code consumer}, as SQL. */
    String table(String name);

    /** As SQL. */
    String table(MessageTable table);

    default StoreSql sql() {
        return StoreSql.STANDARD;
    }
}

package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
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

    /** A query for the longest retention among the claims that have not lapsed, in milliseconds. */
    default Fragment longestRetention() {
        return Fragment.of(
                "SELECT max(retention) FROM ",
                table("claim"),
                " WHERE expires_at > ",
                Fragment.value(System.currentTimeMillis()));
    }
}

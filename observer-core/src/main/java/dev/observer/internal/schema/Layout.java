package dev.observer.internal.schema;

import java.util.List;
import java.util.Objects;

/**
 * What the values of a logged row mean. It never changes: DDL makes a new one.
 *
 * @param columns the captured columns in table order
 * @param key the positions in {@code columns} of the primary key, in key order
 * @param keysOnly whether events carry the key alone
 */
public record Layout(TableName table, List<String> columns, List<Integer> key, boolean keysOnly) {
    public Layout {
        for (int position : key) {
            Objects.checkIndex(position, columns.size());
        }
    }

    /** The layout that captures what may be shown of a table. A key that is partly hidden identifies nothing, and is left out. */
    public static Layout of(TableName table, List<String> visible, List<String> primaryKey, boolean keysOnly) {
        List<String> key = visible.containsAll(primaryKey) ? primaryKey : List.of();
        List<String> columns = keysOnly ? visible.stream().filter(key::contains).toList() : List.copyOf(visible);
        return new Layout(table, columns, key.stream().map(columns::indexOf).toList(), keysOnly);
    }

    public List<String> keyColumns() {
        return key.stream().map(columns::get).toList();
    }
}

package dev.observer.internal.dialect;

import dev.observer.internal.schema.TableName;
import java.util.List;
import java.util.Set;

/**
 * A table of a replica's target.
 *
 * @param storage stays the same when it is renamed
 * @param uniqueKeys the column sets that certainly identify a row
 * @param uniqueColumns the columns that take part in any unique index, also a partial one or one on an expression
 */
public record TargetTable(
        TableName name, String storage, List<Field> fields, List<Set<String>> uniqueKeys, Set<String> uniqueColumns) {
    /** Who gives a column its value. */
    public enum Filled {
        BY_WRITER,
        /** An identity, which an insert can override but an update cannot. */
        AT_INSERT,
        BY_DATABASE
    }

    /** A column. {@code type} is in the dialect's own terms, and {@code length} is 0 for no limit. */
    public record Field(String name, String type, int length, boolean nullable, Filled filled) {}

    /** A foreign key. With {@code follows}, an update of the parent's columns changes the child's. */
    public record Reference(
            TableName child, Set<String> columns, TableName parent, Set<String> parentColumns, boolean follows) {}
}

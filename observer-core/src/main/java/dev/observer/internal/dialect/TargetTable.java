package dev.observer.internal.dialect;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.util.List;
import java.util.Set;

/**
 * A table of a replica's target.
 *
 * @param ownRows SQL that names it without the tables that inherit from it
 * @param rowId SQL for the columns that tell even equal rows apart
 * @param storage stays the same when it is renamed
 * @param version changes when its columns are altered, or it is made anew
 * @param uniqueKeys the column sets that certainly identify a row
 * @param uniqueColumns the columns that take part in any unique index, also a partial one or one on an expression
 */
public record TargetTable(
        TableName name,
        String ownRows,
        List<String> rowId,
        String storage,
        String version,
        List<Field> fields,
        List<Set<String>> uniqueKeys,
        Set<String> uniqueColumns,
        List<Sequence> sequences) {
    /** Who gives a column its value. */
    public enum Filled {
        BY_WRITER,
        /** An identity, which an insert can override but an update cannot. */
        AT_INSERT,
        BY_DATABASE
    }

    /**
     * A column.
     *
     * @param type in the dialect's own terms
     * @param placeholder SQL for a bound value, rounded as the column would round it
     * @param length 0 for no limit
     */
    public record Field(String name, String type, String placeholder, int length, boolean nullable, Filled filled) {
        public String quoted() {
            return SqlText.quote(name);
        }
    }

    /**
     * A foreign key.
     *
     * @param follows whether an update of the parent's columns changes the child's
     * @param cascades whether deleting a parent deletes or changes its children
     */
    public record Reference(
            TableName child,
            List<String> columns,
            TableName parent,
            List<String> parentColumns,
            boolean follows,
            boolean cascades) {}

    /**
     * A trigger, or anything else by which a write may do other than it says.
     *
     * @param label what a message calls it
     * @param body the code that it runs
     */
    public record Trigger(String label, String body) {}

    /** What numbers a column's new rows. {@code name} is SQL. */
    public record Sequence(String column, String name, boolean ascending, boolean mayAdvance) {}
}

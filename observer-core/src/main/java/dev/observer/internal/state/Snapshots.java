package dev.observer.internal.state;

import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the rows that tables have now, with the values that their events would have. */
public interface Snapshots {

    /** The selection's tables, each with the columns that its events have. */
    List<Layout> layouts(Selection selection) throws SQLException;

    /** Repairs the capture of tables that other clients have changed, where that is otherwise done now and then. */
    default void checkSchema() throws SQLException {}

    /** By table, the columns that the log lacks because of an exclusion which this selection does not have. */
    default Map<TableName, List<String>> excludedByOthers(Selection own) throws SQLException {
        return Map.of();
    }

    /** By table, the columns that these entries of a claim stand for now, whatever they have come to be called. */
    default Map<TableName, Set<ExcludedColumn>> columnsOf(List<ColumnPattern> entries) throws SQLException {
        return Map.of();
    }

    /** For an entry that has matched: false if what became of its columns was kept outside the database, and is lost. */
    default boolean remembers(ColumnPattern entry) {
        return true;
    }

    /** Reads the tables in the given order, all as of one moment, and returns where the changes since then begin. */
    Bookmark read(List<TableName> tables, Selection selection, Reader reader) throws SQLException;

    /** Reads what it wants of each table in turn. */
    interface Reader {
        /** False if it wants no further table. */
        boolean read(TableScan table) throws SQLException;
    }
}

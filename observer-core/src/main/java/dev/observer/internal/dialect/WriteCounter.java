package dev.observer.internal.dialect;

import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.Map;

/** Counts what one transaction at a time writes to some tables of a replica's target, with all that its triggers write. */
public interface WriteCounter {

    /**
     * The writes to one table. Those that were rolled back to a savepoint may count.
     *
     * @param written inserts, and updates that are known to set a replicated column
     * @param maybeWritten updates of which the columns are not known
     */
    record Writes(long deleted, long written, long maybeWritten) {}

    /** Counts from now, within the open transaction. False if the database is set not to count. */
    boolean start() throws SQLException;

    /** The writes since then. It may leave out a table that had none. */
    Map<TableName, Writes> read() throws SQLException;

    /** A condition on a row of the table, which holds at least if one of those writes was to it. */
    String isWritten(TableName table);
}

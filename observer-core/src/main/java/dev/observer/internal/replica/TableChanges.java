package dev.observer.internal.replica;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.replica.connection.WriteTally;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The changes to one table within a transaction of the target. */
interface TableChanges {
    TableWriter writer();

    void add(Entry.Change change, LogPosition position) throws SQLException;

    /** Writes what has come, as far as it can be written yet. */
    void flush() throws SQLException;

    /** Tries the rows that wait again. Returns how many are left. */
    int retryRows() throws SQLException;

    /** Tries the deletes that wait. Returns how many are left. */
    int retryDeletes() throws SQLException;

    /** Why rows, or else deletes, were left at the last try. Null if none were. */
    @Nullable
    Refusal refusal();

    /** How many rows it keeps in memory for the transaction's end. */
    int held();

    /** Pauses the replica unless the target has what the changes came to. */
    void readBack() throws SQLException;

    WriteTally tally();

    /** Whether it knows that the changes were to all rows which meet the condition, so that those are read back. */
    boolean hasChanged(String condition) throws SQLException;
}

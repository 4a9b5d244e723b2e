package dev.observer.internal.state;

import dev.observer.internal.schema.Layout;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table within a snapshot's read view. Only its {@link #order} outlasts that. */
public interface TableScan {

    Layout layout();

    /** Null if the events have no key, or no index gives the rows in its order. */
    @Nullable
    KeyOrder order() throws SQLException;

    /** In a time that does not grow with the table. */
    long estimateRows() throws SQLException;

    /** Reads in whichever order is quickest. */
    void read(Rows rows) throws SQLException;

    /** Reads in the {@link #order}, which it must have: from the start, or the rows after a key. */
    void readInOrder(@Nullable List<Object> after, Rows rows) throws SQLException;

    /** Takes rows. */
    interface Rows {
        /** False if it wants no more. */
        boolean add(@Nullable Object[] row) throws SQLException;
    }
}

package dev.observer.internal.log;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.util.List;

/** What the {@link LogReader} needs from a database besides its log. */
public interface LogDriver {

    String TRIGGERS_BEYOND_REPAIR = "its triggers are missing or outdated, and the application cannot repair them";

    /** Called before each look at the log. After a failure, the connection or the log itself may have gone. */
    void prepare(boolean afterFailure) throws SQLException;

    /**
     * Waits until there may be more to read, or until the deadline at the latest.
     *
     * @param found how many transactions the last look found
     * @return whether there is likely to be more, as after a commit of this instance
     */
    boolean await(long found, Deadline latest) throws SQLException, InterruptedException;

    /** Ends the present or the next {@link #await}. */
    void wake();

    /** Closes the reader's connection, also under a call that hangs. The next call makes a new one. */
    void disconnect();

    /** Called before the reader starts. */
    default void start(Workers workers) {}

    /** Ends what {@link #start} began, and closes every connection as {@link #disconnect} does. It may be repeated. */
    default void stop() {
        disconnect();
    }

    /** Whether the three methods below can wait for locks. They are then called on another thread than the reader's. */
    default boolean maintenanceMayWait() {
        return false;
    }

    void renewClaims() throws SQLException;

    /** Repairs what other clients' DDL has broken. Returns the tables that have newly been found beyond repair. */
    List<TableName> checkSchema() throws SQLException;

    /** The reason of the gap for the tables that {@link #checkSchema} returns. */
    default String whyUncaptured() {
        return TRIGGERS_BEYOND_REPAIR;
    }

    /** Deletes one short batch. True if there may be more. */
    boolean prune() throws SQLException;
}

package dev.observer.internal.state;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import java.sql.Connection;
import java.sql.SQLException;

/** What the {@link Migrator} needs of a database, on one connection. */
public interface Migration {

    /**
     * What the database holds.
     *
     * @param format that of its rows, or 0 if nothing is installed
     * @param scripted whether all of this release's scripts have run to their end
     */
    record Stored(int format, boolean scripted) {}

    /** What is migrated, as the start of a sentence. */
    String subject();

    OwnSchema schema();

    Connection connection();

    Stored stored() throws SQLException;

    /** Keeps other instances from migrating, and tells the work what is stored once they are kept out. */
    <T> T exclusively(SqlFunction<Stored, T> work) throws SQLException;

    /** Runs the numbered scripts that are due. An earlier run may have been killed after any statement. */
    void runScripts() throws SQLException;

    /** Converts the rows that only this database has, in the transaction of the shared conversion. */
    default void convertOwnRows() throws SQLException {}

    /** Says that the rows have {@link Migrator#FORMAT}. */
    void writeFormat() throws SQLException;

    /** Runs the work in a transaction, unless {@link #exclusively} has begun one. */
    default <T> T atomically(SqlCall<T> work) throws SQLException {
        return work.call();
    }

    /** Whether the failure came from a lock or a race, so that another attempt may succeed. */
    boolean mayPass(SQLException failure);
}

package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.SqlCall;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Knows what one connection has under way, so that Observer's own work and its listeners can keep out of the way. */
public interface Activity {

    /** Makes a call on the connection. With no statement, it is one that may begin or end a transaction. */
    <T> T during(@Nullable Statement statement, Access access, SqlCall<T> call) throws SQLException;

    void resultsEnded(Statement statement);

    /** Whether the results of an earlier statement are still being read. */
    boolean hasOpenQueries();

    /** The connection has gone back to the pool. */
    void released();
}

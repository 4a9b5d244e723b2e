package dev.observer.internal.dialect;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.log.History;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.state.Snapshots;
import dev.observer.internal.state.Storage;
import dev.observer.internal.state.StoreSql;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gets one database's committed changes into the backlog, in order. */
public interface Capture {

    Naming naming();

    /** How the application's connections read times, where that depends on zones. Like the naming, it is known once tables are observed. */
    default @Nullable TimeReader connectionTimes() {
        return null;
    }

    Session open(Connection connection) throws SQLException;

    /** Asked only while there is something to observe, of a connection that is in no transaction. */
    Route routeOf(Connection connection) throws SQLException;

    /** The session of a connection from a migration tool's own DataSource, or null if it leads to another database. */
    @Nullable
    Session openForMigration(Connection connection) throws SQLException;

    /** Takes up the present selection, and returns when every later write is captured by it. */
    void selectionChanged() throws SQLException;

    /** Looks for schema changes by other clients. */
    void refreshSchema() throws SQLException;

    Inventory inventory() throws SQLException;

    /** The stored log, where there is one or a durable consumer has been declared. */
    Optional<Storage> storage() throws SQLException;

    /** The tables of the present selection, each with the columns that its events have. */
    List<Layout> layouts() throws SQLException;

    /** Snapshots whose bookmarks are in the terms of the positions that live listeners see. */
    default Snapshots snapshots() throws SQLException {
        return storage().orElseThrow().snapshots();
    }

    History history() throws SQLException;

    /** A table of messages as SQL, for a statement on this connection of the application's. */
    String messageTable(Connection connection, MessageTable table) throws SQLException;

    default StoreSql storeSql() {
        return StoreSql.STANDARD;
    }

    /** As last seen, without asking the database. */
    CaptureStatus status();

    /** Starts the background work. It is called only when there is something to observe. */
    void start() throws SQLException;

    /** Waits until the backlog has accepted all that was committed before the call. */
    boolean flush(Deadline deadline);

    /** Ends the background work. It may be started again. */
    void stop();

    void close();
}

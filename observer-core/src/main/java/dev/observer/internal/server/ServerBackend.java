package dev.observer.internal.server;

import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.Route;
import dev.observer.internal.log.LogReader;
import dev.observer.internal.relay.RelayStatus;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One instance's parts on a server, from when it has something to observe. By the time that it exists, Observer's tables are
 * installed, the selection is claimed and the declared consumers are registered.
 */
public interface ServerBackend {

    Naming naming();

    Storage storage();

    LogReader reader();

    /** As {@link Capture#routeOf}. */
    Route routeOf(Connection connection) throws SQLException;

    /** Claims the present selection, and returns when every later write is captured by it. */
    void claim() throws SQLException;

    Inventory inventory() throws SQLException;

    /** Starts what fills the log. The reader starts after it. */
    void start() throws SQLException;

    /** As {@link Capture#flush}. */
    boolean flush(Deadline deadline);

    /** Ends what {@link #start} began. The reader stops after it. */
    void stop();

    /** What keeps changes from reaching the log at present. */
    @Nullable
    String problem();

    /** Null unless the server's own log is being read. */
    @Nullable
    RelayStatus relayStatus();
}

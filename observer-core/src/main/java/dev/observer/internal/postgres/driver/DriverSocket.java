package dev.observer.internal.postgres.driver;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.springframework.beans.DirectFieldAccessor;

/** Reaches the socket under a connection of our own. */
public final class DriverSocket {

    private static final String NEXT_WAIT = "nextStreamAvailableCheckTime";

    private DriverSocket() {}

    /**
     * From now on {@link PGStream#hasMessagePending()} tells what has arrived, and no longer waits a millisecond before it
     * says no. Under encryption it then knows only of what has been decrypted.
     */
    public static PGStream withoutWaits(Connection connection) throws SQLException {
        Object executor = connection.unwrap(BaseConnection.class).getQueryExecutor();
        PGStream socket = (PGStream) requireNonNull(new DirectFieldAccessor(executor).getPropertyValue("pgStream"));
        // The driver's own setter has no effect, since a wait that times out never puts the next one off.
        DirectFieldAccessor fields = new DirectFieldAccessor(socket);
        if (fields.isWritableProperty(NEXT_WAIT)) {
            fields.setPropertyValue(NEXT_WAIT, Long.MAX_VALUE);
        }
        return socket;
    }
}

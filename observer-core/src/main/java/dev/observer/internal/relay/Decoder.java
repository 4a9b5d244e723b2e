package dev.observer.internal.relay;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** An open stream of the server's log, which began at the stored place. */
public interface Decoder<P, E> {

    /** Waits for what comes next. It returns null at least every few seconds while the server is idle. */
    @Nullable
    Decoded<P, E> read() throws SQLException, InterruptedException;

    /** What has arrived already, or null. */
    @Nullable
    Decoded<P, E> poll() throws SQLException, InterruptedException;

    /** All up to this place is stored, so the server need not keep it. */
    default void acknowledge(P position) throws SQLException {}

    /** Ends the stream, also from another thread and under a read that hangs. It may be repeated. */
    void close();
}

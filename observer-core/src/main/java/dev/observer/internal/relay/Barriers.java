package dev.observer.internal.relay;

import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Waits until all that was committed before the call has been relayed, by whichever instance. The caller commits a marker
 * that the decoder gives as a barrier, and waits for the stored place to pass it.
 */
public final class Barriers {

    private static final long FIRST_LOOK_NANOS = 1_000_000;
    private static final long LONGEST_LOOK_NANOS = 50_000_000;

    private final AwaitableCounter stores = new AwaitableCounter();

    /** A marker that has been committed. */
    public interface Marker {

        boolean isRelayed() throws SQLException;
    }

    /** The relay may have stored a place, so those who wait look at once. Without this they poll. */
    public void stored() {
        stores.advance();
    }

    /** False if the time ran out, or the thread was interrupted. */
    public boolean await(Marker marker, Deadline deadline) throws SQLException {
        for (long pause = FIRST_LOOK_NANOS; ; pause = Math.min(pause * 2, LONGEST_LOOK_NANOS)) {
            long known = stores.count();
            if (marker.isRelayed()) {
                return true;
            }
            if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                return false;
            }
            stores.await(known + 1, Deadline.after(Duration.ofNanos(Math.min(pause, deadline.nanosLeft()))));
        }
    }
}

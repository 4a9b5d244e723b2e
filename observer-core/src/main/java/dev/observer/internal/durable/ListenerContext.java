package dev.observer.internal.durable;

import dev.observer.DurableConsumers;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.SnapshotCursor;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a sink needs besides, if it calls listeners: timing their calls, and recording their failures. */
public interface ListenerContext extends SinkContext {

    ConsumerRecord record();

    /** Hands the sink the log up to the end of a transaction. False if a pause or a lost stretch kept it from stopping there. */
    boolean readUpTo(LogPosition end, Filter filter) throws Exception;

    /** Leaves some changes out. */
    interface Filter {
        List<Chunk> apply(List<Chunk> chunks) throws SQLException;
    }

    /** Says what the positions of the snapshot's events that follow stand for, or with null that no more follow. */
    void sending(@Nullable SnapshotSteps steps);

    void moveSnapshot(SnapshotCursor next);

    /** Moves it, and waits until that is saved. */
    void saveSnapshot(SnapshotCursor next) throws SQLException;

    /** The chunks are about to be given to the listener. Any thread may say so. */
    void attempting(List<Chunk> chunks);

    /** Waits until this instance's live listeners have had the log up to here. */
    void awaitLiveListeners(LogPosition position) throws SQLException;

    /** Whether a call may begin. Any thread may ask. */
    boolean mayCall();

    /** Notes a call of the listener on this thread, until it is closed. Any number may be open at once. */
    Calls.Call beginCall();

    /** Comes before each method within a call. It ends the run if a shutdown has timed out. Any thread may call it. */
    void proceed(Calls.Call call);

    void countFailure();

    FailingEvents failing();

    FeedbackLoops loops();

    /** Nothing up to this place, of the log or of a snapshot, is failing any more. */
    void handled(LogPosition position) throws SQLException;

    /** As {@link #advance}, though something after it may be failing. */
    void checkpoint(LogPosition position);

    void save(boolean now) throws SQLException;

    /** Saves the cursor in the caller's transaction. With no place it only makes sure that the token is still good. */
    void saveIn(Connection connection, @Nullable LogPosition position) throws SQLException;

    /** Parks a chunk and moves the cursor past it, both or neither, so that it is never delivered from both places. */
    void park(Chunk chunk, String error, @Nullable LogPosition after) throws SQLException;

    void report(DurableConsumers.State state, String reason) throws SQLException;

    /** Stays paused after this place, until an operator retries. */
    void pauseAfter(LogPosition position, String reason) throws SQLException;

    /** Waits, and lets {@code awaitDelivery} return meanwhile. */
    void pause(Duration time) throws SQLException;

    /** Waits before a failing chunk is tried again. False as soon as an operator wants it skipped. */
    boolean pauseUnlessSkipped(Chunk chunk, Duration time) throws SQLException;
}

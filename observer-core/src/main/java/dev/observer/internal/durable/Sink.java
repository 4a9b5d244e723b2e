package dev.observer.internal.durable;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.util.List;

/** What a durable consumer does with the log. If a method throws, the consumer backs off and resumes at its cursor. */
public interface Sink {

    /** The chunks without what it need not be given. */
    default List<Chunk> concerning(List<Chunk> chunks) {
        return chunks;
    }

    /** What it is to be sent, given what a listener for its tables would be. */
    default Selection select(Selection listeners) {
        return listeners;
    }

    /** Called before the log is read, and then at every turn. It may move the cursor, or mark tables as stale. */
    default void prepare(SinkContext session) throws Exception {}

    /** Called in place of reading on while any table is {@link SinkContext#stale}. It ends with {@link SinkContext#repaired}. */
    void repair(SinkContext session) throws Exception;

    /** Whether it reports each call of a listener to {@link ListenerContext#beginCall}. If not, each {@link #accept} is one. */
    default boolean timesItsCalls() {
        return false;
    }

    /** Whether the current thread is one that makes calls in parallel. */
    default boolean isWorkerThread() {
        return false;
    }

    /** The log is about to be read anew. Returns from where: the cursor, or an earlier place if it skips what it has handled. */
    default Bookmark readFrom(Bookmark cursor) {
        return cursor;
    }

    /** Handles chunks that lie after the cursor, and moves it as it goes. */
    void accept(List<Chunk> chunks, SinkContext session) throws Exception;

    /** The log holds nothing more for it up to here. */
    default void reached(LogPosition position, SinkContext session) throws SQLException {
        session.advance(position);
    }

    /**
     * It has been given all of the log. A sink that has calls under way waits for them here.
     *
     * @param signalCount the count of the log's news before it was read
     * @return false if it needs another turn first
     */
    default boolean awaitIdle(SinkContext session, long signalCount) throws SQLException {
        session.recovered();
        return true;
    }

    /** Waits for the calls that are under way, so that the cursor is past all that it has been given. */
    default void drain() throws SQLException {}

    /** A failure in words that hold no row data. */
    String describe(Throwable failure);

    /** Drops what is unfinished. Another run may follow. */
    void reset();
}

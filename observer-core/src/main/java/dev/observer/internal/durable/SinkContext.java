package dev.observer.internal.durable;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.StaleTables;
import dev.observer.internal.state.Storage;
import java.sql.SQLException;
import java.time.Duration;

/** What a {@link Sink} may ask of the session that runs it: its tables, its cursor and what is stale. */
public interface SinkContext {

    Storage storage();

    Selection selection();

    Bookmark bookmark();

    StaleTables stale();

    /** It is saved with the cursor, so mark first and advance afterwards. */
    void markStale(StaleTables more);

    /** Reads on from the bookmark, with only these tables still stale. */
    void repaired(Bookmark bookmark, StaleTables left) throws SQLException;

    /** All up to here has been handled. */
    void advance(LogPosition position) throws SQLException;

    /** Reads on from elsewhere, which may be an earlier place. */
    void moveTo(Bookmark bookmark);

    /** Has the sink prepared again this soon, even if the log has nothing new. */
    void turnAgainWithin(Duration time);

    /** Ends the run if it is stopping, has lost the consumer to another instance, or an operator has stepped in. */
    void check() throws SQLException;

    /** As {@link #check}, but it surely asks the database. So what was read before it was not committed after a pause. */
    void checkNow() throws SQLException;

    void recovered();

    Warning warning();

    /** For a sink that calls the application's listeners. */
    ListenerContext forListener();
}

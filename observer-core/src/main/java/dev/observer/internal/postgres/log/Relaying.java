package dev.observer.internal.postgres.log;

import dev.observer.internal.log.JustStored;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What readers of the log need from logical capture, under which a commit has no position until it has been relayed. */
public interface Relaying {

    /** Each look at the log says whether logical capture is in use, which any instance may have caused. */
    void found(boolean inUse);

    /** Waits until all that is committed by now has its position, or fails. False if there was nothing to wait for. */
    boolean catchUp() throws SQLException;

    /** Null while the relay keeps up. */
    @Nullable
    Instant unrelayedSince();

    JustStored<List<PackedTransaction>> justStored();
}

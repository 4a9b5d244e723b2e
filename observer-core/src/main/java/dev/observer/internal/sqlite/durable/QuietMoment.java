package dev.observer.internal.sqlite.durable;

import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Finds a moment for the writes that can wait. Any write of ours fails another process's transaction that has read and
 * has yet to write, whatever its busy time-out. A cursor is saved just after such a process has committed, which is when
 * it is most likely to be in its next transaction.
 */
final class QuietMoment {

    private static final Duration QUIET = Duration.ofMillis(200);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final LogConnection connection;
    private long version;
    private Deadline quiet = Deadline.after(Duration.ZERO);
    private @Nullable Deadline overdue;

    QuietMoment(LogConnection connection) {
        this.connection = connection;
    }

    /** Whether nobody has committed for a while, or the writes have waited long enough. */
    boolean hasCome() throws SQLException {
        if (!connection.isOutsidePool()) {
            return true;
        }
        long now = connection.read(sql -> sql.number("PRAGMA main.data_version"));
        if (now != version) {
            version = now;
            quiet = Deadline.after(QUIET);
        }
        Deadline latest = overdue != null ? overdue : Deadline.after(LONGEST_WAIT);
        overdue = latest;
        return quiet.hasPassed() || latest.hasPassed();
    }

    /** Nothing waits any more. */
    void reset() {
        overdue = null;
    }
}

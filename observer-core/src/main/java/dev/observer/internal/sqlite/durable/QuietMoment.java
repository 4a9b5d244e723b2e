package dev.observer.internal.sqlite.durable;

import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.LongSupplier;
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
    private final LongSupplier ownCommits;
    private long version;
    private long commits;
    private Deadline quiet = Deadline.after(Duration.ZERO);
    private @Nullable Deadline overdue;

    QuietMoment(LogConnection connection, LongSupplier ownCommits) {
        this.ownCommits = ownCommits;
        this.connection = connection;
    }

    /** Whether no other process seems to have committed for a while, or the writes have waited long enough. */
    boolean hasCome() throws SQLException {
        if (!connection.isOutsidePool()) {
            return true;
        }
        long now = connection.read(sql -> sql.number("PRAGMA main.data_version"));
        long own = ownCommits.getAsLong();
        if (now != version) {
            // Where this process writes too, its transactions disturb the others as much as ours would.
            quiet = Deadline.after(own == commits ? QUIET : Duration.ZERO);
        }
        version = now;
        commits = own;
        Deadline latest = overdue != null ? overdue : Deadline.after(LONGEST_WAIT);
        overdue = latest;
        return quiet.hasPassed() || latest.hasPassed();
    }

    /** Nothing waits any more. */
    void reset() {
        overdue = null;
    }
}

package dev.observer.internal.durable;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.state.FailureTable;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Shows operators on any instance what a session keeps trying, and learns whether they want it skipped. Any thread may call it. */
public final class FailingEvents {

    private static final Log LOG = LogFactory.getLog(FailingEvents.class);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

    private final FailureTable table;

    /** The error that each place is noted with; empty if an earlier session noted it. */
    private final Map<LogPosition, String> noted = new ConcurrentHashMap<>();

    private volatile Map<LogPosition, Boolean> skipped;
    private volatile Deadline nextLook = Deadline.after(BETWEEN_LOOKS);

    FailingEvents(FailureTable table) throws SQLException {
        this.table = table;
        this.skipped = table.skipped();
        skipped.keySet().forEach(position -> noted.put(position, ""));
    }

    /** A note that cannot be written does not keep the event from being tried again. */
    public void note(Chunk chunk, Throwable failure, int attempts, Duration delay) {
        LogPosition position = FailureTable.positionOf(chunk);
        String error = failure.toString();
        long now = System.currentTimeMillis();
        noted.put(position, error);
        try {
            table.noteLater(chunk, error, attempts, now, now + delay.toMillis());
        } catch (SQLException unwritable) {
            noted.put(position, "");
            LOG.warn("Could not note the failing event, so it cannot be skipped yet: "
                    + DataSources.describe(unwritable));
        }
    }

    /** Whether this session is failing on nothing before it, which makes it the one that an operator sees and skips. */
    public boolean isOldest(Chunk chunk) {
        LogPosition position = FailureTable.positionOf(chunk);
        return noted.keySet().stream()
                .noneMatch(other -> isOwn(other) && !other.equals(position) && position.covers(other));
    }

    public boolean isSkipped(Chunk chunk) throws SQLException {
        if (nextLook.hasPassed()) {
            nextLook = Deadline.after(BETWEEN_LOOKS);
            skipped = table.skipped();
        }
        return skipped.getOrDefault(FailureTable.positionOf(chunk), false);
    }

    /** Forgets those up to here, and those of another log or snapshot. */
    public void handled(LogPosition upTo) throws SQLException {
        forget(position -> position.epoch() != upTo.epoch() || upTo.covers(position));
    }

    /** Whether this session noted it, and not an earlier one. */
    public boolean isOwn(LogPosition position) {
        return !noted.getOrDefault(position, "").isEmpty();
    }

    public void forget(Predicate<LogPosition> which) throws SQLException {
        for (LogPosition position : List.copyOf(noted.keySet())) {
            if (which.test(position)) {
                table.forgetLater(position);
                noted.remove(position);
            }
        }
    }
}

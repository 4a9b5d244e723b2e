package dev.observer.internal.relay;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Markers that show any instance whether the relay gets further, and how far behind it is. Nothing else can, since the
 * stored place also stands still while nothing observed is written. They are sent only after a failure, or for the age of
 * durable consumers.
 */
public final class Heartbeats {

    private static final Log LOG = LogFactory.getLog(Heartbeats.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final Duration LOOK_EVERY = Duration.ofMillis(200);

    /** An idle relay may take a second to send one, and another to see that it has arrived. */
    private static final Duration TOLERATED_DELAY = Duration.ofSeconds(3);

    /** The interval grows to this fraction of the delay, so that few are under way however long the relay stands still. */
    private static final int THINNING = 8;

    private final SqlCall<Barriers.Marker> commit;
    private final Deque<Sent> underWay = new ArrayDeque<>();
    private Deadline nextBeat = Deadline.after(Duration.ZERO);
    private Deadline nextLook = Deadline.after(Duration.ZERO);

    private volatile boolean regular;
    private volatile @Nullable Instant awaitedSince;

    private record Sent(Barriers.Marker marker, Instant at) {}

    /**
     * @param commit sends a marker, on a connection that only the relay's thread uses
     * @param regular whether to send them from the start, rather than from the first question about the delay
     */
    public Heartbeats(SqlCall<Barriers.Marker> commit, boolean regular) {
        this.commit = commit;
        this.regular = regular;
    }

    /** Since when commits have been waiting to be relayed. Null while the relay keeps up. It asks no database. */
    public @Nullable Instant unrelayedSince() {
        regular = true;
        Instant since = awaitedSince;
        return since != null && since.plus(TOLERATED_DELAY).isBefore(Instant.now()) ? since : null;
    }

    /** The relay's thread has ended, so nothing is known. */
    synchronized void forget() {
        underWay.clear();
        awaitedSince = null;
    }

    /** The relay has failed, so what is committed from now on waits. */
    synchronized void interrupted() {
        if (awaitedSince == null) {
            awaitedSince = Instant.now();
        }
        if (underWay.isEmpty()) {
            nextBeat = Deadline.after(Duration.ZERO);
        }
    }

    /** True if a marker has been relayed since the last call. {@code inDoubt} has one sent even if none is regular. */
    synchronized boolean beat(boolean inDoubt, boolean lookNow) {
        if (!lookNow && !nextLook.hasPassed()) {
            return false;
        }
        if (!regular && !inDoubt && underWay.isEmpty()) {
            awaitedSince = null;
        }
        boolean arrived = false;
        try {
            if ((regular || inDoubt) && nextBeat.hasPassed()) {
                send();
            }
            while (!underWay.isEmpty() && underWay.getFirst().marker().isRelayed()) {
                underWay.removeFirst();
                arrived = true;
            }
        } catch (SQLException failure) {
            LOG.debug("Could not ask how far the relay has got.", failure);
        }
        if (arrived) {
            // A thinned interval would outlast the backlog.
            if (underWay.isEmpty() && nextBeat.nanosLeft() > INTERVAL.toNanos()) {
                nextBeat = Deadline.after(INTERVAL);
            }
            awaitedSince =
                    underWay.isEmpty() ? nextRegular() : underWay.getFirst().at();
        }
        nextLook = Deadline.after(LOOK_EVERY);
        return arrived;
    }

    // One that is overdue counts as well: the thread that should send it may be the one that is held up.
    private @Nullable Instant nextRegular() {
        return regular ? Instant.now().plusNanos(Math.max(0, nextBeat.nanosLeft())) : null;
    }

    private void send() throws SQLException {
        Instant now = Instant.now();
        if (awaitedSince == null) {
            awaitedSince = now;
        }
        underWay.addLast(new Sent(commit.call(), now));
        Duration thinned = Duration.between(underWay.getFirst().at(), now).dividedBy(THINNING);
        nextBeat = Deadline.after(thinned.compareTo(INTERVAL) > 0 ? thinned : INTERVAL);
    }
}

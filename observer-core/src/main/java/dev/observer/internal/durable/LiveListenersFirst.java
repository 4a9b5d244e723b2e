package dev.observer.internal.durable;

import dev.observer.DurableConsumers.State;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.LiveProgress;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;

/** Holds a durable listener back until its instance's live listeners have had a change. They may evict a cache that it reads. */
final class LiveListenersFirst {

    private static final String WAITS = "it waits for ";
    private static final Duration TURN = Duration.ofMillis(100);
    private static final Duration REPORTED_AFTER = Duration.ofSeconds(1);

    private final LiveProgress progress;
    private final Calls calls;

    LiveListenersFirst(LiveProgress progress, Calls calls) {
        this.progress = progress;
        this.calls = calls;
    }

    /** Whether the record's reason is such a wait. */
    static boolean isReportedIn(ConsumerRecord record) {
        String reason = record.reason();
        return record.state() == State.ACTIVE && reason != null && reason.startsWith(WAITS);
    }

    void await(LogPosition position, ConsumerSession session) throws SQLException {
        Deadline report = Deadline.after(REPORTED_AFTER);
        while (!progress.await(inPresentEpoch(position, session), Deadline.after(TURN))) {
            Thread.interrupted();
            session.check();
            session.save(false);
            if (report.hasPassed() && session.record().state() == State.ACTIVE) {
                report = Deadline.after(REPORTED_AFTER);
                session.report(State.ACTIVE, reason());
            }
        }
        session.endWait();
    }

    /** The reader never gets to a place whose epoch has ended. It gives live listeners a gap instead. */
    private static LogPosition inPresentEpoch(LogPosition position, ConsumerSession session) {
        long epoch = session.storage().log().highWaterMark().mark().epoch();
        return epoch == position.epoch() ? position : LogPosition.after(epoch, 0);
    }

    private String reason() {
        Set<String> busy = calls.runningLive();
        return WAITS + (busy.isEmpty() ? "live listeners" : "live listener " + String.join(", ", busy))
                + ", since live listeners get each change first";
    }
}

package dev.observer.internal.log;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** How far in the stored log an instance's live listeners have come. */
public final class LiveProgress {

    /** The reader has as a rule been woken already, and a second wake would cost a second look. */
    private static final Duration BEFORE_WAKING = Duration.ofMillis(5);

    private final AwaitableCounter delivered;
    private final AwaitableCounter reports = new AwaitableCounter();

    /** In the log's order. Only the first may have been delivered. */
    private final Deque<Mark> marks = new ArrayDeque<>();

    private volatile Runnable wakeReader = () -> {};

    /** Live listeners have had the log up to the position once so many chunks have been delivered. */
    private record Mark(LogPosition position, long chunks) {}

    /** {@code delivered} counts the backlog's chunks that every live listener has had. */
    public LiveProgress(AwaitableCounter delivered) {
        this.delivered = delivered;
    }

    void readBy(Runnable wake) {
        wakeReader = wake;
    }

    /** The backlog has all up to the position, among the first {@code chunks} that it has accepted. */
    void accepted(LogPosition position, long chunks) {
        synchronized (this) {
            if (!marks.isEmpty() && marks.getLast().chunks() == chunks) {
                marks.removeLast();
            }
            marks.add(new Mark(position, chunks));
            Mark first = marks.remove();
            while (!marks.isEmpty() && marks.getFirst().chunks() <= delivered.count()) {
                first = marks.remove();
            }
            marks.addFirst(first);
        }
        reports.advance();
    }

    /** Waits until live listeners have had all that they will get up to the position. False if the time ran out. */
    public boolean await(LogPosition position, Deadline deadline) {
        Mark mark = awaitMark(position, Deadline.after(BEFORE_WAKING));
        if (mark == null) {
            wakeReader.run();
            mark = awaitMark(position, deadline);
        }
        return mark != null && delivered.await(mark.chunks(), deadline);
    }

    private @Nullable Mark awaitMark(LogPosition position, Deadline deadline) {
        while (true) {
            long known = reports.count();
            Mark mark = firstCovering(position);
            if (mark != null || deadline.hasPassed() || !reports.await(known + 1, deadline)) {
                return mark;
            }
        }
    }

    private synchronized @Nullable Mark firstCovering(LogPosition position) {
        for (Mark mark : marks) {
            if (mark.position().covers(position)) {
                return mark;
            }
        }
        return null;
    }
}

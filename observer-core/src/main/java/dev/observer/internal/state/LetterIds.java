package dev.observer.internal.state;

import java.util.concurrent.atomic.AtomicLong;

/** A dead letter's id is made of the time when it was parked, since the tables of format 1 have no column for one. */
public final class LetterIds {

    private static final AtomicLong LAST = new AtomicLong();

    private LetterIds() {}

    /** The present epoch millisecond, or the next that has not been given out. */
    public static long nextTime() {
        return LAST.updateAndGet(last -> Math.max(last + 1, System.currentTimeMillis()));
    }

    /** The id as SQL. {@code place} tells apart what an earlier release has parked within one millisecond. */
    static String sql(String time, String position) {
        return "(" + time + " * 1000 + (" + position + ") % 1000)";
    }
}

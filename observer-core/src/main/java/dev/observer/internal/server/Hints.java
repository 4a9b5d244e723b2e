package dev.observer.internal.server;

import dev.observer.internal.support.Workers;

/** How instances tell each other that the log has grown. A hint may be lost or false, so readers also poll. */
public interface Hints {

    void start(Workers workers, Runnable hinted);

    /** It may be repeated, or come with no start. */
    void stop();

    /**
     * Called when the reader has looked at the log, before it waits.
     *
     * @param found how many transactions it found
     * @return in how many separate commits they reached the log, as far as is known
     */
    long afterLook(long found);
}

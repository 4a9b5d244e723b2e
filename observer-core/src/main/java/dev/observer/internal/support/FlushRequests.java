package dev.observer.internal.support;

import java.util.concurrent.atomic.AtomicLong;

/** Lets callers wait until a thread has done all the work that there was when they asked. */
public final class FlushRequests {

    private final AtomicLong asked = new AtomicLong();
    private final AwaitableCounter done = new AwaitableCounter();

    /** False if the time ran out. */
    public boolean await(Runnable wake, Deadline deadline) {
        long request = asked.incrementAndGet();
        wake.run();
        return done.await(request, deadline);
    }

    /** The thread notes this before it looks for work, and passes it to {@link #complete} afterwards. */
    public long latest() {
        return asked.get();
    }

    public void complete(long request) {
        done.advanceTo(request);
    }

    public boolean isPending() {
        return asked.get() > done.count();
    }
}

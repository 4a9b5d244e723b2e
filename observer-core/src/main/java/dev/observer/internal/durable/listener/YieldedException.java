package dev.observer.internal.durable.listener;

/** A listener's transaction was rolled back to let the application write. The call is to be made again, and is no attempt. */
public final class YieldedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    YieldedException() {
        super(null, null, false, false);
    }
}

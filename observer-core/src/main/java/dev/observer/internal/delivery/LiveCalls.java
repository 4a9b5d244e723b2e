package dev.observer.internal.delivery;

import org.jspecify.annotations.Nullable;

/** What a listener that passes events on to several of the application's methods asks and tells the delivery. */
public interface LiveCalls {

    /** Asked before each call of a live listener. False once a shutdown has timed out, and the call must be left out. */
    boolean admitCall();

    /** Reports a live listener's exception. The text of {@code event} must hold no row data. */
    void failed(Object listener, @Nullable Object event, Throwable failure);
}

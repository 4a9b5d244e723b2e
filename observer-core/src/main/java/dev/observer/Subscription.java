package dev.observer;

/** A subscriber's registration with a {@link DatabaseObserver}. */
public interface Subscription extends AutoCloseable {

    /** Ends delivery, and stops observing the tables that nobody else wants. Closing twice does no harm. */
    @Override
    void close();
}

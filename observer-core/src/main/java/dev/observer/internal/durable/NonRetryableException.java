package dev.observer.internal.durable;

/** A failure that no retry can repair, so that what caused it is parked at once. Its message holds no row data. */
public final class NonRetryableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NonRetryableException(String reason) {
        super(reason, null, false, false);
    }
}

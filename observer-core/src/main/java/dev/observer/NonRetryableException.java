package dev.observer;

import org.jspecify.annotations.Nullable;

/**
 * Thrown by a durable listener, an outbox listener or an inbox listener for a failure that no retry can repair. What it
 * was called with is parked as a dead letter at once. It also counts as the cause of another exception.
 *
 * <pre>{@code
 * if (response.statusCode() == 422) {
 *     throw new NonRetryableException("The partner refused the order");
 * }
 * }</pre>
 */
public class NonRetryableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public NonRetryableException(String message) {
        super(message);
    }

    public NonRetryableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}

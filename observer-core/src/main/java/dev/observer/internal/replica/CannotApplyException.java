package dev.observer.internal.replica;

/**
 * Rows cannot be written with certainty. Changes that meet this give way to a comparison of the whole tables, and if
 * that meets it too, it is the replica's failure. Its message holds no row data.
 */
final class CannotApplyException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CannotApplyException(String reason) {
        super(reason, null, false, false);
    }
}

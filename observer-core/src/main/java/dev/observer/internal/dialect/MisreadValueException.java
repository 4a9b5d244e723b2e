package dev.observer.internal.dialect;

/** A column of a replica's target would take a value, but hold another. */
public final class MisreadValueException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** The message goes on from the column's name with the cause and the remedy, and holds no row data. */
    public MisreadValueException(String message) {
        super(message, null, false, false);
    }
}

package dev.observer.internal.mysql.cascade;

/** The message says why a cascade's rows cannot be known, and holds no row data. */
final class UnderivableException extends Exception {

    private static final long serialVersionUID = 1L;

    UnderivableException(String reason) {
        super(reason, null, false, false);
    }
}

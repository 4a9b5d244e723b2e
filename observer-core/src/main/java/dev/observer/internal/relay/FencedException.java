package dev.observer.internal.relay;

import java.sql.SQLException;

/** A term has ended in the ordinary way: another has begun, or there is nothing more to relay. */
public final class FencedException extends SQLException {

    private static final long serialVersionUID = 1L;

    public FencedException(String reason) {
        super(reason);
    }
}

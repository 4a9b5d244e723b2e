package dev.observer.internal.entry;

import java.sql.SQLException;

/** A snapshot has met a row that it must not read. Its message holds no row data. */
public final class RowTooLargeException extends SQLException {

    private static final long serialVersionUID = 1L;

    public RowTooLargeException(String message) {
        super(message);
    }
}

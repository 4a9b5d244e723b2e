package dev.observer.internal.durable;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A snapshot's file could not be written or read. Its message holds no row data. */
final class TemporaryFileException extends UncheckedIOException {

    private static final long serialVersionUID = 1L;

    TemporaryFileException(IOException cause) {
        super(
                "could not keep a snapshot's rows in a temporary file in " + System.getProperty("java.io.tmpdir") + " ("
                        + cause + "). Make room in that folder, or set java.io.tmpdir to one that can be written",
                cause);
    }
}

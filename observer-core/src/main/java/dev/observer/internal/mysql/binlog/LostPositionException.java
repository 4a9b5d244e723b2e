package dev.observer.internal.mysql.binlog;

import java.io.IOException;

/** The server's log no longer goes on from a place. The message says why, for a gap's reason. */
public final class LostPositionException extends IOException {

    private static final long serialVersionUID = 1L;

    LostPositionException(String reason) {
        super(reason);
    }
}

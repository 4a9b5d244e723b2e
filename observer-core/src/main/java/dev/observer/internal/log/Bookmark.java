package dev.observer.internal.log;

import dev.observer.internal.entry.LogPosition;

/**
 * Where a reader goes on.
 *
 * @param seen in the log's own terms, the transactions after that place which a snapshot already held; or empty
 */
public record Bookmark(LogPosition position, String seen) {}

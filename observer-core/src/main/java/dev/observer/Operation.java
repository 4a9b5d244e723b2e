package dev.observer;

/** What a {@link RowChange} did. */
public enum Operation {
    INSERT,
    UPDATE,
    DELETE,
    /** Every row of the table was removed at once. The change has no key, before or after. */
    TRUNCATE,
    /** Not a write: a row that already existed, sent to a listener that asked for a snapshot. */
    SNAPSHOT
}

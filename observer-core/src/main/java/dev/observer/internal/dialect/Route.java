package dev.observer.internal.dialect;

/** Where a connection leads that has another URL than the DataSource's first, as one from a router may. */
public enum Route {
    /** The observed database, or a standby of it. */
    OBSERVED,
    /** Another default schema of the same server, whose tables are captured under their own names. */
    OTHER_SCHEMA,
    /** Another SQLite file. It may be a copy for reading, and no query can write to it. */
    OTHER_FILE,
    OTHER_DATABASE
}

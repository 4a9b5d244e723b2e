package dev.observer.internal.config;

/** What a row write by another program to a SQLite file gives. */
public enum OtherWriters {
    /** A ChangesMissed event. */
    REPORT,
    /** Row changes, through triggers that are stored in the file. It implies durable mode. */
    CAPTURE,
    /** Nothing. */
    IGNORE
}

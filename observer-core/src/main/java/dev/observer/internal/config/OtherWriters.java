package dev.observer.internal.config;

/** What a row write by another program to a SQLite file gives. */
public enum OtherWriters {
    /** As {@link #CAPTURE} in durable mode, and as {@link #REPORT} otherwise. */
    AUTO,
    /** A ChangesMissed event. */
    REPORT,
    /** Row changes, through triggers that are stored in the file. It implies durable mode. */
    CAPTURE,
    /** Nothing. */
    IGNORE
}

package dev.observer.internal.config;

/** Whether SQLite's log is kept in the database file. */
public enum Durability {
    /** When a durable consumer is declared, or the file has a log already. */
    AUTO,
    /** Always, so that processes on one file receive each other. */
    ALWAYS,
    /** Never. Durable consumers of other processes then miss this one's writes. */
    NEVER
}

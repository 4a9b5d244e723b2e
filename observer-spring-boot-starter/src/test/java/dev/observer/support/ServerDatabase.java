package dev.observer.support;

/** A database in which several transactions write at once. */
public interface ServerDatabase extends TestDatabase {

    /** Whether an INSERT into the inbox is waiting for another transaction. */
    boolean isInboxInsertWaiting();
}

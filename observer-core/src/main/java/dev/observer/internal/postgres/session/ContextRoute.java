package dev.observer.internal.postgres.session;

/** How a context gets to the log. A trigger reads a setting, but the replication stream has only what is in the WAL. */
public interface ContextRoute {

    /** Whether tables may be streamed, so that the context must also be sent as a message. */
    boolean needsMessages();

    /** Has the streamed tables send the session's context in each transaction of a statement that commits on its way. */
    void prepareForOwnTransactions();
}

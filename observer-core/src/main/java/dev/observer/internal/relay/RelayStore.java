package dev.observer.internal.relay;

import java.sql.SQLException;
import java.util.List;

/**
 * Appends to the change log for one {@link Term}. Each write checks that no later term has begun, and throws {@link
 * DeposedException} otherwise. After any exception the store is not used again.
 */
public interface RelayStore<P, E> {

    /** A transaction's entries, or those that follow its parts. There is at least one. */
    record Transaction<P, E>(P position, List<E> entries) {}

    /** Keeps the next piece of a large transaction, where no reader sees it yet. */
    void storePart(List<E> entries) throws SQLException;

    /** Forgets the parts since the last {@link #store}. */
    void discardParts() throws SQLException;

    /**
     * Commits the transactions and the place together and durably, and tells the readers. Any parts are the beginning of
     * the first transaction. For a barrier the list may be empty.
     */
    void store(List<Transaction<P, E>> transactions, P position) throws SQLException, InterruptedException;

    /** Called about once a second, or after each idle read: to renew a lease, or to see whether to go on. */
    default void maintain() throws SQLException {}

    /** The term is over. It may be repeated. */
    default void close() {}
}

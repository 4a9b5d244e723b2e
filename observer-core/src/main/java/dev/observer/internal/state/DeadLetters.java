package dev.observer.internal.state;

import dev.observer.internal.config.ConsumerSpec;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** What one consumer has given up on, and what it is failing on, as an operator sees it. */
public interface DeadLetters {

    static DeadLetters of(Storage storage, String consumer) {
        return ConsumerSpec.Kind.INBOX.reserves(consumer) ? storage.inbox() : storage.deadLetters(consumer);
    }

    long count() throws SQLException;

    /** In the order of their ids, and no more than fit the {@link FetchBudget}. */
    List<StoredDeadLetter> page(long afterId, int limit) throws SQLException;

    /** The oldest of what it keeps trying, in the shape that it would be parked in. */
    Optional<StoredDeadLetter> failing(ConsumerRecord record) throws SQLException;

    /** Has that parked; for the inbox, all that it keeps trying. False if there is nothing. */
    boolean skip(ConsumerRecord record) throws SQLException;

    /** Has all delivered again, and ends a back-off and any pause but an operator's. */
    boolean retryAll() throws SQLException;

    /** False if there is no such letter. */
    boolean retry(long id) throws SQLException;

    /** False if there is no such letter. */
    boolean discard(long id) throws SQLException;
}

package dev.observer.internal.state;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** What one consumer has given up on, and what it is failing on. A method that changes rows returns how many. */
public interface DeadLetters {

    static DeadLetters of(StateStore state, String consumer) {
        return consumer.equals(InboxMessages.CONSUMER)
                ? new InboxMessages(state)
                : state.consumers().parked(consumer);
    }

    long count(Connection connection) throws SQLException;

    /** In the order of their ids, and no more than fit the {@link FetchBudget}. */
    List<ConsumerStore.StoredDeadLetter> page(Connection connection, long afterId, int limit) throws SQLException;

    /** The oldest of what it keeps trying, in the shape that it would be parked in. */
    Optional<ConsumerStore.StoredDeadLetter> failing(Connection connection, ConsumerRecord record) throws SQLException;

    /** Has that parked; for the inbox, all that it keeps trying. */
    int skip(Connection connection, ConsumerRecord record) throws SQLException;

    int retryAll(Connection connection) throws SQLException;

    int retry(Connection connection, long id) throws SQLException;

    int discard(Connection connection, long id) throws SQLException;
}

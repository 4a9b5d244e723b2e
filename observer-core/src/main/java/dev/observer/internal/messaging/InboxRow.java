package dev.observer.internal.messaging;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.state.StateStore;
import dev.observer.messaging.Inbox;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A pending message's row, during one attempt to handle it. The row is locked only at the end, so that neither a duplicate nor
 * the successor of a hung instance waits for the listener. Of two attempts at once, only one can complete it and commit.
 */
final class InboxRow {
    private final StateStore state;
    private final String table;
    private final String key;
    private final Fragment ifPending;
    private List<Message> read = List.of();

    /** Rolls back an attempt whose message is locked, or no longer pending. */
    static final class NotCompletedException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    InboxRow(StateStore state, String key) {
        this.state = state;
        this.table = state.table(MessageTable.INBOX);
        this.key = key;
        // With "state = 'PENDING'", a planner that expects few such rows would search the whole backlog by that index.
        this.ifPending = Fragment.of(
                " WHERE ", state.sql().key(), " = ", Fragment.value(key), " AND state NOT IN ('COMPLETED', 'FAILED')");
    }

    /** The message, or none if it is no longer pending. */
    List<Message> read(Connection listeners) throws SQLException {

        read = state.inbox()
                .select(
                        listeners,
                        Fragment.of("SELECT ", Message.columns(state.sql()), " FROM ", table, ifPending),
                        Message::read);
        return read;
    }

    boolean complete(Connection listeners) throws SQLException {
        for (Message message : read) {
            // The key may have been discarded and accepted anew meanwhile.
            Fragment update = Fragment.of(
                    "UPDATE ",
                    table,
                    " SET state = 'COMPLETED', error = NULL, due_at = ",
                    Fragment.value(System.currentTimeMillis()),
                    ifPending,
                    " AND id = ",
                    Fragment.value(message.id()));
            if (!state.inbox().complete(listeners, key, update)) {
                throw new NotCompletedException();
            }
        }
        return true;
    }

    void fail(Inbox.State next, int attempts, Throwable failure, long dueAt) throws SQLException {
        state.write(Fragment.of(
                "UPDATE ",
                table,
                " SET state = ",
                Fragment.value(next.name()),
                ", attempts = ",
                Fragment.value(attempts),
                ", error = ",
                Fragment.value(failure.toString().replace('\0', ' ')),
                ", due_at = ",
                Fragment.value(dueAt),
                ifPending)::update);
    }
}

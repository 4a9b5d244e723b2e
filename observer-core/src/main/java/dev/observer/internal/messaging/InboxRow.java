package dev.observer.internal.messaging;

import dev.observer.internal.state.InboxTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A pending message's row, during one attempt to handle it. The row is locked only at the end, so that neither a duplicate nor
 * the successor of a hung instance waits for the listener. Of two attempts at once, only one can complete it and commit.
 */
final class InboxRow {
    private final InboxTable table;
    private final String key;

    private List<Message> read = List.of();

    /** Rolls back an attempt whose message is locked, or no longer pending. */
    static final class NotCompletedException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    InboxRow(InboxTable table, String key) {
        this.table = table;
        this.key = key;
    }

    /** The message, or none if it is no longer pending. */
    List<Message> read(Connection listeners) throws SQLException {

        read = table.readPending(listeners, key, Message::read);
        return read;
    }

    boolean complete(Connection listeners) throws SQLException {
        for (Message message : read) {
            if (!table.complete(listeners, key, message.id())) {
                throw new NotCompletedException();
            }
        }
        return true;
    }
}

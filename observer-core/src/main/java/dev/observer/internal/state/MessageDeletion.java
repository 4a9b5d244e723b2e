package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import java.sql.SQLException;

/** Deletes messages in short transactions, so that the application never waits long. */
public final class MessageDeletion {

    private static final int BATCH = 500;

    private MessageDeletion() {}

    public static void run(StateAccess access, MessageTable messages, Fragment condition) throws SQLException {
        String table = access.table(messages);
        Fragment batch = Fragment.of("SELECT seq, id FROM ", table, " WHERE ", condition, " LIMIT ", BATCH);
        while (!Thread.currentThread().isInterrupted()
                && !access.read(connection -> batch.query(connection, row -> true))
                        .isEmpty()) {
            access.write(connection -> access.sql().deleteMessages(connection, table, batch));
        }
    }
}

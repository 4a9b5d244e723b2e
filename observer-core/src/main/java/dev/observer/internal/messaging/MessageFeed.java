package dev.observer.internal.messaging;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.Position;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.durable.DatabaseUnavailableException;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.state.Storage;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the changes of the tables {@code outbox} and {@code latest} into messages. */
final class MessageFeed implements Listener {
    private final MessageTables tables;
    private final Consumer<Message> receiver;
    private final Runnable flush;
    /** By key, the id of a latest value that was delivered before its own change was received. */
    private final Map<String, String> ahead = new HashMap<>();

    MessageFeed(MessageTables tables, Consumer<Message> receiver, Runnable flush) {
        this.tables = tables;
        this.receiver = receiver;
        this.flush = flush;
    }

    @Override
    public void on(DatabaseEvent event) {
        if (event instanceof RowChange change) {
            Row row = change.after();
            Position position = change.operation() == Operation.SNAPSHOT ? null : change.position();
            if (row != null && MessageTable.OUTBOX.isNamed(change.table())) {
                // An update only renumbers a message.
                if (change.operation() != Operation.UPDATE) {
                    receiver.accept(Message.of(row).at(position));
                }
            } else if (row != null) {
                onLatest(String.valueOf(row.get("key")), String.valueOf(row.get("id")), position);
            }
        } else if (event instanceof SnapshotSignal) {
            ahead.clear();
        } else if (event instanceof ChangesMissed) {
            ahead.clear();
            read((connection, table) -> Fragment.of("SELECT ", tables.sql().key(), " FROM ", table)
                            .query(connection, row -> row.getString(1)))
                    .forEach(key -> latest(key).forEach(receiver));
        }
    }

    // Always what the table holds now, so that a burst collapses and an older value never follows a newer one.
    private void onLatest(String key, String id, @Nullable Position position) {
        if (ahead.containsKey(key)) {
            ahead.remove(key, id);
            return;
        }
        for (Message message : latest(key)) {
            if (!message.id().equals(id)) {
                ahead.put(key, message.id());
            }
            receiver.accept(message.at(position));
        }
    }

    private List<Message> latest(String key) {
        return read((connection, table) -> JdbcOutbox.selectLatest(tables.sql(), connection, table, key));
    }

    private <T> List<T> read(CallersConnection.Work<List<T>> work) {
        try {
            Storage storage = tables.log().orElse(null);
            return storage == null
                    ? List.of()
                    : storage.state()
                            .read(connection ->
                                    work.run(connection, storage.state().table(MessageTable.LATEST)));
        } catch (SQLException failure) {
            throw new DatabaseUnavailableException("read a latest value", failure);
        }
    }

    /** A message carries a trace of its own. */
    @Override
    public boolean isCalledWith(RowChange change) {
        return false;
    }

    @Override
    public void flush() {
        flush.run();
    }

    @Override
    public String toString() {
        return "of the outbox";
    }
}

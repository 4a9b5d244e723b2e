package dev.observer.internal.messaging;

import dev.observer.internal.config.Settings;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.Horizon;
import dev.observer.internal.state.MessageDeletion;
import dev.observer.internal.state.Storage;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes the messages that are done with, in short batches. */
final class MessagePruning {

    private final MessageTables tables;
    private final Settings settings;
    private @Nullable Mark mark;

    MessagePruning(MessageTables tables, Settings settings) {
        this.tables = tables;
        this.settings = settings;
    }

    /** So many messages were older than {@code before}, when the log ended at {@code end}. */
    private record Mark(long before, long count, LogPosition end) {}

    boolean run() throws SQLException {
        Storage storage = tables.log().orElse(null);
        if (storage != null) {
            pruneOutbox(storage);
            storage.inbox().deleteCompletedBefore(ago(settings.log().maxAge()));
        }
        return true;
    }

    private void pruneOutbox(Storage storage) throws SQLException {
        String table = storage.state().table(MessageTable.OUTBOX);
        List<ConsumerRecord> consumers = storage.consumers().all().stream()
                .filter(consumer -> consumer.declaration().names(MessageTable.OUTBOX.name(settings.prefix())))
                .toList();
        Mark marked = mark;
        if (marked != null && marked.end().epoch() == storage.log().head().epoch()) {
            if (!consumers.stream().allMatch(consumer -> consumer.hasHandled(marked.end()))) {
                return;
            }
            // A transaction that was open all that time may have committed an old message since.
            if (count(storage, table, marked.before()) <= marked.count()) {
                MessageDeletion.run(
                        storage.state(), MessageTable.OUTBOX, Fragment.of("at < ", Fragment.value(marked.before())));
            }
        }
        Horizon horizon = storage.state().read(connection -> Horizon.read(connection, storage.state(), settings.log()));
        // With no durable listener yet, they are kept for the first for as long as the log keeps anything.
        long before = ago(consumers.isEmpty() ? horizon.maxAge() : horizon.retention());
        long count = count(storage, table, before);
        mark = count == 0 ? null : new Mark(before, count, storage.log().head());
    }

    private static long count(Storage storage, String table, long before) throws SQLException {
        return storage.state()
                .read(connection -> Fragment.of("SELECT count(*) FROM ", table, " WHERE at < ", Fragment.value(before))
                        .query(connection, row -> row.getLong(1))
                        .get(0));
    }

    private static long ago(Duration time) {
        return System.currentTimeMillis() - time.toMillis();
    }
}

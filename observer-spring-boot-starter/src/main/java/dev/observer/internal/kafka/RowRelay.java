package dev.observer.internal.kafka;

import dev.observer.DatabaseEvent;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.dialect.JsonText;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sends row changes to a topic for each table. */
record RowRelay(KafkaSender sender, String topicPrefix) implements Listener {
    @Override
    public void on(DatabaseEvent event) {
        if (!(event instanceof RowChange change)) {
            return;
        }
        // Of a keys-only table the key is all that is known.
        Row before = Objects.requireNonNullElse(change.before(), change.key());
        Row after = Objects.requireNonNullElse(change.after(), change.key());
        switch (change.operation()) {
            case INSERT -> send(change, after, Envelopes.of(change, "c", null, after));
            case SNAPSHOT -> send(change, after, Envelopes.of(change, "r", null, after));
            // It ends the rows of every partition. A compacted topic needs a key, and no row has this one.
            case TRUNCATE ->
                sender.sendToEveryPartition(
                        topic(change), "{}", Envelopes.of(change, "t", null, null), headers(change));
            case DELETE -> delete(change, before);
            case UPDATE -> {
                if (Objects.equals(key(change, before), key(change, after))) {
                    send(change, after, Envelopes.of(change, "u", change.before(), after));
                } else {
                    // The old key's partition must receive that its row has gone.
                    delete(change, before);
                    send(change, after, Envelopes.of(change, "c", null, after));
                }
            }
        }
    }

    private void delete(RowChange change, Row before) {
        send(change, before, Envelopes.of(change, "d", before, null));
        if (key(change, before) != null) {
            send(change, before, null);
        }
    }

    private void send(RowChange change, Row keyed, @Nullable String value) {
        sender.send(topic(change), key(change, keyed), value, headers(change));
    }

    private String topic(RowChange change) {
        return topicPrefix + "." + change.schema() + "." + change.table();
    }

    private static Map<String, String> headers(RowChange change) {
        return Map.of(KafkaRelay.ID_HEADER, change.id());
    }

    // A key's spelling must never change: it chooses the partition, and a tombstone removes only an equal key.
    private static @Nullable String key(RowChange change, Row row) {
        Map<String, @Nullable Object> key = new LinkedHashMap<>();
        change.key().asMap().keySet().forEach(column -> key.put(column, row.get(column)));
        return key.isEmpty() ? null : JsonText.of(key);
    }

    @Override
    public void flush() {
        sender.awaitAcknowledgements();
    }
}

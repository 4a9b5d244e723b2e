package dev.observer.internal.kafka;

import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.messaging.Message;
import dev.observer.internal.table.JsonText;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes Debezium's JSON envelope, without a schema. */
final class Envelopes {
    private Envelopes() {}

    static String of(RowChange change, String op, @Nullable Row before, @Nullable Row after) {
        Map<String, @Nullable Object> source = source(change.occurredAt(), change.operation() == Operation.SNAPSHOT);
        source.put("db", change.dataSource());
        source.put("schema", change.schema());
        source.put("table", change.table());
        source.put("position", change.id());
        if (!change.context().isEmpty()) {
            source.put("context", change.context());
        }
        return of(before == null ? null : before.asMap(), after == null ? null : after.asMap(), op, source);
    }

    /** The body must be known to be JSON. */
    static String of(Message message) {
        Map<String, @Nullable Object> source = source(message.storedAt(), false);
        source.put("type", message.type());
        return of(null, new JsonText.Raw(message.body()), "c", source);
    }

    private static Map<String, @Nullable Object> source(Instant written, boolean snapshot) {
        Map<String, @Nullable Object> source = new LinkedHashMap<>();
        source.put("connector", "observer");
        source.put("ts_ms", written.toEpochMilli());
        source.put("snapshot", String.valueOf(snapshot));
        return source;
    }

    private static String of(
            @Nullable Object before, @Nullable Object after, String op, Map<String, @Nullable Object> source) {
        Map<String, @Nullable Object> envelope = new LinkedHashMap<>();
        envelope.put("before", before);
        envelope.put("after", after);
        envelope.put("source", source);
        envelope.put("op", op);
        envelope.put("ts_ms", System.currentTimeMillis());
        return JsonText.of(envelope);
    }
}

package dev.observer.internal.kafka;

import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.dialect.JsonText;
import dev.observer.internal.messaging.Message;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.time.temporal.Temporal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes Debezium's JSON envelope, without a schema. */
final class Envelopes {
    private static final Pattern WHOLE_MINUTE = Pattern.compile("(^|T)\\d\\d:\\d\\d(?!:)");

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
        return of(values(before), values(after), op, source);
    }

    /** Tells the envelopes of a table's changes from whatever else its topic holds. */
    static Predicate<String> isOf(TableName table) {
        String names = ",\"schema\":" + JsonText.of(table.schema()) + ",\"table\":" + JsonText.of(table.table()) + ",";
        return envelope -> {
            // The last, since a row's own JSON may look the same.
            int source = envelope.lastIndexOf(",\"source\":{\"connector\":\"observer\",");
            return source >= 0 && envelope.indexOf(names, source) >= 0;
        };
    }

    private static @Nullable Map<String, @Nullable Object> values(@Nullable Row row) {
        if (row == null) {
            return null;
        }
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        row.asMap().forEach((column, value) -> values.put(column, withSeconds(value)));
        return values;
    }

    // toString() leaves the seconds out on a whole minute, and Instant.parse and RFC 3339 both need them.
    private static @Nullable Object withSeconds(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.stream().<@Nullable Object>map(Envelopes::withSeconds).toList();
        }
        return value instanceof Temporal
                ? WHOLE_MINUTE.matcher(value.toString()).replaceFirst("$0:00")
                : value;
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

package dev.observer.internal.actuator;

import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.durable.admin.ConsumerAdmin;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SanitizableData;

/** Consumers and their dead letters as Actuator shows them. Keys, values and error messages are row data, and need {@code showValues}. */
final class Descriptions {

    private Descriptions() {}

    static Map<String, Object> of(List<DurableConsumers.Status> consumers) {
        Map<String, Object> all = new LinkedHashMap<>();
        consumers.forEach(consumer -> all.put(consumer.name(), of(consumer)));
        return all;
    }

    static Map<String, @Nullable Object> of(DurableConsumers.Status consumer) {
        Map<String, @Nullable Object> shown = new LinkedHashMap<>();
        shown.put("state", consumer.state().name());
        shown.put("reason", Objects.requireNonNullElse(consumer.reason(), ""));
        shown.put("lag", consumer.lag());
        shown.put("age", consumer.age().toString());
        shown.put("position", Objects.toString(consumer.position(), null));
        shown.put("instance", consumer.instance());
        shown.put("stalled", consumer.stalled());
        shown.put("deadLetters", consumer.deadLetters());
        DurableConsumers.SnapshotProgress snapshot = consumer.snapshot();
        if (snapshot != null) {
            shown.put("snapshot", of(snapshot));
        }
        return shown;
    }

    private static Map<String, Object> of(DurableConsumers.SnapshotProgress snapshot) {
        Map<String, Object> shown = new LinkedHashMap<>();
        shown.put("table", snapshot.table());
        shown.put("rowsSent", snapshot.rowsSent());
        shown.put("rowsEstimated", snapshot.rowsEstimated());
        return shown;
    }

    static Map<String, Object> ofParked(DurableConsumers.DeadLetter letter, boolean showValues) {
        Map<String, Object> shown = new LinkedHashMap<>();
        shown.put("id", letter.id());
        shown.put("parkedAt", letter.parkedAt().toString());
        shown.putAll(ofLetter(letter, showValues));
        return shown;
    }

    static Map<String, @Nullable Object> ofFailing(ConsumerAdmin.Failing failing, boolean showValues) {
        Map<String, @Nullable Object> shown = new LinkedHashMap<>();
        shown.put("attempts", failing.attempts().count());
        shown.put("firstFailedAt", Objects.toString(failing.attempts().firstFailedAt(), null));
        shown.put("nextTryAt", Objects.toString(failing.attempts().nextTryAt(), null));
        shown.putAll(ofLetter(failing.letter(), showValues));
        return shown;
    }

    private static Map<String, Object> ofLetter(DurableConsumers.DeadLetter letter, boolean showValues) {
        Map<String, Object> shown = new LinkedHashMap<>();
        shown.put("error", showValues ? letter.error() : exceptionClass(letter.error()));
        shown.put(
                "events",
                letter.events().stream().map(event -> of(event, showValues)).toList());
        return shown;
    }

    /** An exception may have a {@code toString} of its own, so only what looks like a class's name is shown. */
    private static String exceptionClass(String error) {
        String first = error.split(":", 2)[0];
        return first.matches("([a-z_][\\w$]*+\\.)++[A-Z][\\w$]*+") ? first : SanitizableData.SANITIZED_VALUE;
    }

    private static Map<String, @Nullable Object> of(DatabaseEvent event, boolean showValues) {
        Map<String, @Nullable Object> shown = new LinkedHashMap<>();
        shown.put("table", String.join(", ", event.tables()));
        shown.put(
                "operation",
                event instanceof RowChange change
                        ? change.operation().name()
                        : event.getClass().getSimpleName());
        shown.put("position", event.position().toString());
        shown.put("occurredAt", event.occurredAt().toString());
        if (showValues && event instanceof RowChange change) {
            shown.put("key", of(change.key()));
            shown.put("before", of(change.before()));
            shown.put("after", of(change.after()));
        }
        return shown;
    }

    private static @Nullable Map<String, @Nullable Object> of(@Nullable Row row) {
        if (row == null) {
            return null;
        }
        Map<String, @Nullable Object> shown = new LinkedHashMap<>();
        row.asMap().forEach((column, value) -> shown.put(column, plain(value)));
        return shown;
    }

    /** What any JSON mapper can write. */
    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Descriptions::plain).toList();
        }
        return value == null || value instanceof Number || value instanceof Boolean ? value : value.toString();
    }
}

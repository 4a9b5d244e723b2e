package dev.observer.internal.messaging;

import dev.observer.Position;
import dev.observer.Row;
import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.state.StoreSql;
import dev.observer.messaging.Envelope;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message as it is stored. Nothing in it is trusted. */
public record Message(
        String id,
        @Nullable String key,
        String type,
        Map<String, String> typeArguments,
        String body,
        Map<String, String> trace,
        Instant storedAt,
        @Nullable Position position)
        implements Envelope {
    /** Marks the {@link TypeArguments} among the pairs in the column {@code trace}. */
    private static final String ARGUMENT = "observer-argument.";

    /** From a row of {@link StoreSql#messageColumns}. */
    static Message read(ResultSet row) throws SQLException {
        return stored(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getLong(6));
    }

    /** From a change of the outbox. */
    static Message of(Row row) {
        return stored(
                Objects.toString(row.get("id"), null),
                Objects.toString(row.get("key"), null),
                Objects.toString(row.get("type"), null),
                Objects.toString(row.get("body"), null),
                Objects.toString(row.get("trace"), null),
                row.get("at") instanceof Long millis ? millis : 0);
    }

    private static Message stored(
            @Nullable String id,
            @Nullable String key,
            @Nullable String type,
            @Nullable String body,
            @Nullable String headers,
            long millis) {
        Map<String, String> arguments = new HashMap<>();
        Map<String, String> trace = new HashMap<>();
        Pairs.decode(headers).forEach((name, value) -> {
            if (name.startsWith(ARGUMENT)) {
                arguments.put(name.substring(ARGUMENT.length()), value);
            } else {
                trace.put(name, value);
            }
        });
        return new Message(
                String.valueOf(id),
                key,
                TypeNames.safe(type),
                Map.copyOf(arguments),
                String.valueOf(body),
                Map.copyOf(trace),
                Instant.ofEpochMilli(millis),
                null);
    }

    Message at(@Nullable Position newPosition) {
        return new Message(id, key, type, typeArguments, body, trace, storedAt, newPosition);
    }

    /** The values of {@link StoreSql#messageColumns}. */
    List<@Nullable Object> values() {
        return Arrays.asList(id, key, type, body, headers(), storedAt.toEpochMilli());
    }

    /** The value of the column {@code trace}. */
    String headers() {
        Map<String, String> headers = new HashMap<>(trace);
        typeArguments.forEach((path, names) -> headers.put(ARGUMENT + path, names));
        return Pairs.encode(headers);
    }

    @Override
    public String toString() {
        return "a message of type " + type;
    }
}

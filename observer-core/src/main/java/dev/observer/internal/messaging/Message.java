package dev.observer.internal.messaging;

import dev.observer.Position;
import dev.observer.Row;
import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.store.StoreSql;
import dev.observer.messaging.Envelope;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message as it is stored. Nothing in it is trusted. */
public record Message(
        String id,
        @Nullable String key,
        String type,
        String body,
        Map<String, String> trace,
        Instant storedAt,
        @Nullable Position position)
        implements Envelope {
    static String columns(StoreSql sql) {
        return "id, " + sql.key() + ", type, body, trace, at";
    }

    /** From a row of {@link #columns}. */
    static Message read(ResultSet row) throws SQLException {
        return new Message(
                String.valueOf(row.getString(1)),
                row.getString(2),
                TypeNames.safe(row.getString(3)),
                String.valueOf(row.getString(4)),
                Pairs.decode(row.getString(5)),
                Instant.ofEpochMilli(row.getLong(6)),
                null);
    }

    /** From a change of the outbox. */
    static Message of(Row row) {
        return new Message(
                String.valueOf(row.get("id")),
                Objects.toString(row.get("key"), null),
                TypeNames.safe(String.valueOf(row.get("type"))),
                String.valueOf(row.get("body")),
                Pairs.decode(String.valueOf(row.get("trace"))),
                Instant.ofEpochMilli(row.get("at") instanceof Long millis ? millis : 0),
                null);
    }

    Message at(@Nullable Position place) {
        return new Message(id, key, type, body, trace, storedAt, place);
    }

    /** The values of {@link #columns}. */
    List<@Nullable Object> values() {
        return Arrays.asList(id, key, type, body, Pairs.encode(trace), storedAt.toEpochMilli());
    }

    @Override
    public String toString() {
        return "a message of type " + type;
    }
}

package dev.observer.internal.state;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkCodec;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A chunk that is parked, or that would be if it were skipped. */
public record StoredDeadLetter(
        long id,
        Chunk chunk,
        String error,
        Instant parkedAt,
        @Nullable Attempts attempts) {

    /** How one that is not parked has been tried. A time is null where it is not known. */
    public record Attempts(
            int count,
            @Nullable Instant firstFailedAt,
            @Nullable Instant nextTryAt) {}

    public StoredDeadLetter(long id, Chunk chunk, String error, Instant parkedAt) {
        this(id, chunk, error, parkedAt, null);
    }

    StoredDeadLetter with(Attempts made) {
        return new StoredDeadLetter(id, chunk, error, parkedAt, made);
    }

    /** From the columns id, body, error and time. */
    static StoredDeadLetter read(ResultSet row) throws SQLException {
        return new StoredDeadLetter(
                row.getLong(1),
                ChunkCodec.decode(row.getBytes(2)),
                row.getString(3),
                Instant.ofEpochMilli(row.getLong(4)));
    }
}

package dev.observer.internal.state;

import dev.observer.Position;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of the log that a listener reads again for the tables that a release has added. The old release passed over
 * their changes while the new one was starting, and has handled all others.
 */
public record Backfill(Set<TableName> tables, LogPosition end) {

    /** The chunks without the entries that the old release has handled. */
    public List<Chunk> without(List<Chunk> chunks) {
        return Chunk.replacingEntries(
                chunks,
                (chunk, entry) ->
                        end.covers(LogPosition.of(chunk, entry)) && Collections.disjoint(tables, entry.tables())
                                ? List.of()
                                : List.of(entry));
    }

    String encode() {
        return end.position() + " " + StaleTables.encode(tables);
    }

    static @Nullable Backfill decode(@Nullable String stored) {
        return stored == null
                ? null
                : new Backfill(
                        StaleTables.decode(stored),
                        LogPosition.of(Position.parse(stored.substring(0, stored.indexOf(' ')))));
    }
}

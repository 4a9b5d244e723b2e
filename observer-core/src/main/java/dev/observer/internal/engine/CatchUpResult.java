package dev.observer.internal.engine;

import dev.observer.CatchUp;
import dev.observer.DatabaseEvent;
import dev.observer.Position;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.History;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The answer to a client that catches up. */
record CatchUpResult(boolean tooOld, List<DatabaseEvent> events, boolean hasMore, Position position)
        implements CatchUp {
    static final CatchUpResult UNKNOWN =
            new CatchUpResult(true, List.of(), false, LogPosition.after(0, 0).position());

    static CatchUpResult read(History history, Events events, LogPosition after, int limit, Selection selection)
            throws SQLException {
        List<DatabaseEvent> found = new ArrayList<>();
        LogPosition end = history.read(after, selection, chunk -> {
            for (Entry entry : chunk.entries()) {
                if (found.size() <= limit
                        && !after.covers(new LogPosition(chunk.epoch(), chunk.transaction(), entry.ordinal()))) {
                    found.add(events.of(chunk, entry));
                }
            }
            return found.size() <= limit;
        });
        if (end == null) {
            return new CatchUpResult(true, List.of(), false, history.end().position());
        }
        boolean more = found.size() > limit;
        return new CatchUpResult(
                false,
                List.copyOf(more ? found.subList(0, limit) : found),
                more,
                more ? found.get(limit - 1).position() : end.position());
    }
}

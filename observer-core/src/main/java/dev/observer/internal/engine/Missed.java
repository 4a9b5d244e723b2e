package dev.observer.internal.engine;

import dev.observer.CatchUp;
import dev.observer.DatabaseEvent;
import dev.observer.Position;
import dev.observer.internal.config.Selection;
import dev.observer.internal.delivery.Entry;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.History;
import dev.observer.internal.delivery.Place;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The answer to a client that catches up. */
record Missed(boolean tooOld, List<DatabaseEvent> events, boolean hasMore, Position position) implements CatchUp {
    static final Missed UNKNOWN =
            new Missed(true, List.of(), false, Place.after(0, 0).position());

    static Missed read(History history, Events events, Place after, int limit, Selection selection)
            throws SQLException {
        List<DatabaseEvent> found = new ArrayList<>();
        Place end = history.read(after, selection, chunk -> {
            for (Entry entry : chunk.entries()) {
                if (found.size() <= limit
                        && !after.covers(new Place(chunk.epoch(), chunk.transaction(), entry.ordinal()))) {
                    found.add(events.of(chunk, entry));
                }
            }
            return found.size() <= limit;
        });
        if (end == null) {
            return new Missed(true, List.of(), false, history.end().position());
        }
        boolean more = found.size() > limit;
        return new Missed(
                false,
                List.copyOf(more ? found.subList(0, limit) : found),
                more,
                more ? found.get(limit - 1).position() : end.position());
    }
}

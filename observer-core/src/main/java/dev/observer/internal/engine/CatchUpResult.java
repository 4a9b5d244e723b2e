package dev.observer.internal.engine;

import dev.observer.CatchUp;
import dev.observer.DatabaseEvent;
import dev.observer.Position;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.History;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.FetchBudget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** The answer to a client that catches up. */
record CatchUpResult(boolean tooOld, List<DatabaseEvent> events, boolean hasMore, Position position)
        implements CatchUp {
    static final CatchUpResult UNKNOWN =
            new CatchUpResult(true, List.of(), false, LogPosition.after(0, 0).position());

    static CatchUpResult read(History history, Events events, LogPosition after, int limit, Selection selection)
            throws SQLException {
        List<DatabaseEvent> found = new ArrayList<>();
        HeapSize size = new HeapSize();
        AtomicBoolean more = new AtomicBoolean();
        LogPosition end = history.read(after, selection, limit, chunk -> {
            for (Entry entry : chunk.entries()) {
                if (after.covers(new LogPosition(chunk.epoch(), chunk.transaction(), entry.ordinal()))) {
                    continue;
                }
                if (found.size() == limit || size.bytes() >= FetchBudget.BYTES) {
                    more.set(true);
                    return false;
                }
                found.add(events.of(chunk, entry));
                size.add(entry);
            }
            return true;
        });
        if (end == null) {
            return new CatchUpResult(true, List.of(), false, history.end().position());
        }

        return new CatchUpResult(
                false,
                List.copyOf(found),
                more.get(),
                more.get() ? found.get(found.size() - 1).position() : end.position());
    }
}

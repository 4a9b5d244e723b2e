package dev.observer.internal.durable.listener;

import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogScan;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.ToldGaps;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds how far one pause can stand for later gaps. Whoever makes up for the first gap loads the present rows, and the
 * changes that follow put older values over those. So a table's last gap needs a pause of its own if a change comes before it.
 */
final class GapsAhead {

    private static final int CHUNK_ROWS = 1000;

    private final ToldGaps gaps;
    private final Set<TableName> changed = new HashSet<>();

    /** For each table, the place before its last gap that follows a change. */
    private final Map<TableName, LogPosition> limits = new HashMap<>();

    private LogPosition passed;

    private GapsAhead(ToldGaps gaps) {
        this.gaps = gaps;
        this.passed = gaps.after();
    }

    /** Those of the gaps that the pause can stand for. */
    static ToldGaps narrow(ToldGaps gaps, ListenerMethods methods, ListenerContext session) throws SQLException {
        if (!gaps.upTo().covers(gaps.after())) {
            return gaps;
        }
        GapsAhead ahead = new GapsAhead(gaps);
        new LogScan(
                        session.storage().log(),
                        SnapshotFile.only(List.copyOf(gaps.tables()), session.selection()),
                        CHUNK_ROWS)
                .read(new Bookmark(gaps.after(), ""), gaps.upTo(), chunks -> {
                    session.check();
                    for (Chunk chunk : methods.withoutHarmlessGaps(chunks)) {
                        chunk.entries().forEach(entry -> ahead.meet(entry, LogPosition.of(chunk, entry)));
                    }
                });
        LogPosition upTo =
                ahead.limits.values().stream().reduce(gaps.upTo(), (one, other) -> one.covers(other) ? other : one);
        return new ToldGaps(gaps.after(), upTo, gaps.tables());
    }

    private void meet(Entry entry, LogPosition position) {
        if (!gaps.spans(position)) {
            return;
        }
        if (!(entry instanceof Entry.Gap gap)) {
            changed.addAll(entry.tables());
        } else if (!gap.isFromOtherWriter()) {
            gap.tables().stream().filter(changed::contains).forEach(table -> limits.put(table, passed));
        }
        passed = position;
    }
}

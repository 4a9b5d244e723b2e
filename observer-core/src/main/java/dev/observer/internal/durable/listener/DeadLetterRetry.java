package dev.observer.internal.durable.listener;

import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Coalescer;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogScan;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.DeadLetterTable;
import dev.observer.internal.state.StaleTables;
import dev.observer.internal.state.StoredDeadLetter;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the dead letters that an operator has asked for, once each. One that arrives after a newer change to its row
 * may undo that change, so its table is then stale.
 */
final class DeadLetterRetry {

    private static final Log LOG = LogFactory.getLog(DeadLetterRetry.class);
    private static final int CHUNK_ROWS = 1000;

    private final ListenerContext session;
    private final RetryingDelivery delivery;
    private final DeadLetterTable letters;
    private final boolean coalesces;

    /** Where the log has the letter that was delivered last for each row. */
    private final Map<RowKey, LogPosition> delivered = new HashMap<>();

    private final Set<TableName> tables = new HashSet<>();
    private final Set<TableName> overtaken = new HashSet<>();
    private @Nullable LogPosition oldest;

    DeadLetterRetry(ListenerContext session, RetryingDelivery delivery, boolean coalesces) {
        this.coalesces = coalesces;
        this.session = session;
        this.delivery = delivery;
        this.letters = session.storage().deadLetters(session.record().name());
    }

    /** With {@code rows} false the letters are messages, of which nobody keeps a copy. */
    void run(boolean rows) throws SQLException {
        StaleTables before = session.stale();
        for (List<StoredDeadLetter> due = letters.due(); !due.isEmpty(); due = letters.due()) {
            for (StoredDeadLetter letter : due) {
                session.check();
                if (rows) {
                    // For the case that the run is cut short.
                    letter.chunk().entries().forEach(entry -> session.markStale(StaleTables.outdated(entry.tables())));
                    session.save(true);
                }
                if (deliver(letter) && rows) {
                    note(letter.chunk());
                }
            }
        }
        if (!session.stale().equals(before)) {
            findOvertaken();
            if (!overtaken.isEmpty()) {
                LOG.info("Durable listener \"" + session.record().name()
                        + "\" had a dead letter after newer changes, so its copy of " + overtaken
                        + " counts as wrong. With snapshot = true it is sent the rows again.");
            }
            session.repaired(session.bookmark(), before.plus(StaleTables.outdated(overtaken)));
        }
    }

    private boolean deliver(StoredDeadLetter letter) throws SQLException {
        Throwable failure = delivery.attempt(List.of(letter.chunk()), session, connection -> {
            if (!letters.unpark(connection, letter)) {
                throw RestartOrPause.restart();
            }
            return true;
        });
        if (failure == null) {
            letters.discard(letter.id());
        } else if (!(failure instanceof YieldedException)) {
            LOG.warn("Durable listener \"" + session.record().name() + "\" failed on a dead letter again.", failure);
            letters.parkAgain(letter, failure.toString());
        }
        return failure == null;
    }

    private void note(Chunk letter) {
        for (Entry entry : letter.entries()) {
            LogPosition position = new LogPosition(letter.epoch(), letter.transaction(), entry.ordinal());
            boolean inLog = letter.epoch() == session.bookmark().position().epoch();
            if (inLog
                    && entry instanceof Entry.Change change
                    && !RowKey.of(change).isEmpty()) {
                RowKey.of(change).forEach(key -> delivered.put(key, position));
                tables.addAll(entry.tables());
                oldest = oldest == null || oldest.covers(position) ? position : oldest;
            } else if (entry instanceof Entry.Change || entry instanceof Entry.Signal) {
                overtaken.addAll(entry.tables());
            }
        }
    }

    /** Where the log no longer reaches back to a letter, it gives a gap, which counts as a newer change. */
    private void findOvertaken() throws SQLException {
        if (oldest == null) {
            return;
        }
        LogPosition cursor = session.bookmark().position();
        Coalescer net = new Coalescer(CHUNK_ROWS, entry -> true);
        try {
            new LogScan(
                            session.storage().log(),
                            SnapshotFile.only(List.copyOf(tables), session.selection()),
                            CHUNK_ROWS)
                    .read(new Bookmark(coalesces ? net.resumeAfter(oldest) : oldest, ""), cursor, chunks -> {
                        session.check();
                        if (!coalesces) {
                            findOvertaken(chunks, cursor);
                            return;
                        }
                        // The changes that a letter sums up are not newer than it.
                        net.add(chunks);
                        for (List<Chunk> batch = net.next(); !batch.isEmpty(); batch = net.next()) {
                            findOvertaken(batch, cursor);
                        }
                    });
        } finally {
            net.clear();
        }
    }

    private void findOvertaken(List<Chunk> chunks, LogPosition cursor) {
        chunks.forEach(chunk -> chunk.entries().forEach(entry -> {
            LogPosition position = new LogPosition(chunk.epoch(), chunk.transaction(), entry.ordinal());
            if (entry.ordinal() == LogPosition.END || (cursor.covers(position) && overtakes(entry, position))) {
                overtaken.addAll(entry.tables());
            }
        }));
    }

    private boolean overtakes(Entry entry, LogPosition position) {
        if (!(entry instanceof Entry.Change change)) {
            return !StaleTables.after(entry).isEmpty();
        }
        List<RowKey> rows = RowKey.of(change);
        return rows.isEmpty()
                || rows.stream()
                        .anyMatch(row -> !delivered.getOrDefault(row, position).covers(position));
    }
}

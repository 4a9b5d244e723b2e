package dev.observer.internal.durable.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.durable.SnapshotSteps;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.Keys;
import dev.observer.internal.state.SnapshotCursor;
import dev.observer.internal.state.SnapshotCursor.Beyond;
import dev.observer.internal.state.SnapshotCursor.LastKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Sends one table's rows from a segment, and moves the last key along with each that has been handled. */
final class SegmentRows implements SnapshotSteps {

    private final SnapshotFile file;
    private final SnapshotFile.Part part;
    private final SnapshotCursor start;
    private final List<List<Object>> keys = new ArrayList<>();

    /** How many of the rows a call has been given. */
    private final AtomicLong attempted = new AtomicLong();

    SegmentRows(SnapshotFile file, SnapshotFile.Part part, SnapshotCursor start) {
        this.file = file;
        this.part = part;
        this.start = start.with(
                start.beyond(),
                part.lastKey() == null
                        ? start.rowsSent() + part.rows()
                        : Math.max(start.rowsSent() + part.rows(), Math.max(part.estimate(), start.rowsEstimated())));
    }

    void send(RetryingDelivery delivery, ListenerContext session) throws SQLException {
        if (part.rows() == 0) {
            session.moveSnapshot(after(0, start));
            return;
        }
        // After a crash nothing else would tell that the listener may be ahead of what was saved.
        Beyond beyond =
                !part.isResumable() ? Beyond.UNKEYED_ROWS : delivery.isExactlyOnce() ? start.beyond() : Beyond.ROWS;
        session.saveSnapshot(start.with(beyond, start.rowsEstimated()));
        session.sending(this);
        boolean complete = false;
        try {
            for (long left = part.rows(); left > 0; ) {
                Chunk chunk = requireNonNull(file.next());
                left -= chunk.entries().size();
                keep(chunk);
                delivery.deliver(List.of(chunk), session, true);
            }
            delivery.drain();
            complete = true;
        } finally {
            if (!complete) {
                delivery.reset();
                settle(session);
            }
            session.sending(null);
        }
    }

    private void keep(Chunk chunk) {
        for (Entry entry : part.isResumable() ? chunk.entries() : List.<Entry>of()) {
            keys.add(Keys.of(part.layout(), requireNonNull(((Entry.Change) entry).after())));
        }
    }

    /** If every call has ended well, the listener has exactly what the snapshot's cursor says. */
    private void settle(ListenerContext session) {
        SnapshotCursor now = requireNonNull(session.stale().snapshot());
        long handled = now.rowsSent() - start.rowsSent();
        if (part.layout().table().equals(now.present())
                && attempted.get() == handled
                && (part.isResumable() || handled == 0)) {
            session.moveSnapshot(now.with(start.beyond(), now.rowsEstimated()));
        }
    }

    @Override
    public long epoch() {
        return file.epoch();
    }

    @Override
    public void attempting(LogPosition position) {
        attempted.accumulateAndGet(rowsUpTo(position), Math::max);
    }

    @Override
    public ConsumerRecord after(LogPosition position, ConsumerRecord record) {
        SnapshotCursor now = requireNonNull(record.stale().snapshot());
        SnapshotCursor next = part.layout().table().equals(now.present()) ? after(rowsUpTo(position), now) : now;
        // Parallel delivery may report a place more than once.
        return next.equals(now) ? record : record.with(next);
    }

    private SnapshotCursor after(long rows, SnapshotCursor now) {
        long sent = start.rowsSent() + rows;
        if (rows < part.rows()) {
            return now.at(part.isResumable() ? lastKey(keys.get((int) rows - 1)) : now.lastKey(), sent);
        }
        return part.lastKey() == null ? now.at(null, sent).atNextTable() : start.at(lastKey(part.lastKey()), sent);
    }

    private LastKey lastKey(List<Object> key) {
        return LastKey.of(requireNonNull(part.order()), key);
    }

    private long rowsUpTo(LogPosition position) {
        return Math.min(part.rows(), position.ordinal() - part.rowsBefore());
    }
}

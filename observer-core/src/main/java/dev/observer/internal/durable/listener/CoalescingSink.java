package dev.observer.internal.durable.listener;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Coalescer;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a durable listener net changes. To go on within a transaction, it works them out again from its start. */
public final class CoalescingSink extends ListenerSink {

    private final Coalescer coalescer;

    public CoalescingSink(
            ConsumerSpec spec, ListenerMethods methods, @Nullable Parallelism parallelism, Settings settings) {
        super(spec, methods, parallelism, settings);
        this.coalescer = new Coalescer(settings.delivery().maxBatchSize(), entry -> true);
    }

    @Override
    boolean coalesces() {
        return true;
    }

    @Override
    public Bookmark readFrom(Bookmark cursor) {
        return new Bookmark(coalescer.resumeAfter(cursor.position()), cursor.seen());
    }

    @Override
    void deliver(List<Chunk> chunks, ListenerContext session) throws SQLException {
        coalescer.add(chunks);
        deliverNetChanges(session);
    }

    /** A transaction's last part does not come if all its tables are held back. */
    @Override
    public void reached(LogPosition position, SinkContext session) throws SQLException {
        coalescer.endTransaction();
        if (deliverNetChanges(session.forListener())) {
            super.reached(position, session);
        }
    }

    /** False if the listener has been paused. */
    private boolean deliverNetChanges(ListenerContext session) throws SQLException {
        for (List<Chunk> batch = coalescer.next(); !batch.isEmpty(); batch = coalescer.next()) {
            super.deliver(session.stale().without(batch), session);
            if (session.record().awaitsOperator()) {
                coalescer.clear();
                return false;
            }
        }
        return true;
    }

    @Override
    public void reset() {
        coalescer.clear();
        super.reset();
    }
}

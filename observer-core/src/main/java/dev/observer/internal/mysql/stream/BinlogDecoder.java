package dev.observer.internal.mysql.stream;

import dev.observer.internal.mysql.binlog.BinlogConnection;
import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.binlog.BinlogStream;
import dev.observer.internal.mysql.binlog.Collations;
import dev.observer.internal.mysql.binlog.CommittedEvents;
import dev.observer.internal.mysql.binlog.LostPositionException;
import dev.observer.internal.mysql.cascade.Cascades;
import dev.observer.internal.mysql.cascade.HeldViews;
import dev.observer.internal.mysql.driver.Endpoint;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.Checkpoint;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.relay.Decoded;
import dev.observer.internal.relay.Decoder;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The binary log as the relay reads it. Where the stored place is lost, it gives a gap and goes on from the log's end. */
final class BinlogDecoder implements Decoder<Checkpoint, MarkedEntry> {

    private static final Log LOG = LogFactory.getLog(BinlogDecoder.class);

    /** The log may hold a long run of what nobody observes. Meanwhile the relay must keep its lock, and store what it has. */
    private static final Duration LONGEST_READ = Duration.ofMillis(100);

    private final BinlogSource source;
    private final Endpoint endpoint;
    private final Server server;
    private final Collations collations;
    private final KnownTables known;
    private final DecodedQueue output;
    private final UnloggedChanges unlogged;
    private final EntryMaker maker;
    private final ViewDemand demand;
    private final long startMarker;
    private BinlogPosition start;
    private final BinlogPosition lookbackFrom;
    private @Nullable Lookback lookback;
    private volatile BinlogConnection connection = new BinlogConnection();
    private volatile boolean closed;
    private @Nullable CommittedEvents events;

    BinlogDecoder(
            BinlogSource source,
            Endpoint endpoint,
            OwnTables own,
            Server server,
            Collations collations,
            KnownTables known,
            HeldViews views,
            Checkpoint from) {
        this.source = source;
        this.endpoint = endpoint;
        this.server = server;
        this.collations = collations;
        this.known = known;
        this.start = from.position();

        this.startMarker = from.marker();
        MysqlConnection relay = known.catalog();
        HeldViews.Origin origin = views.origin();
        boolean looksBack = origin != null
                && origin.position().server().equals(server.identity())
                && start.server().equals(server.identity())
                && !start.isReachedAt(
                        origin.position().file(), origin.position().offset());
        Cascades cascades = new Cascades(
                relay, views, !server.logsCascades(), origin != null && looksBack ? origin.marker() : startMarker);
        if (origin != null && looksBack) {

            this.lookback = new Lookback(own, server, collations, known, cascades, start);
        }
        this.lookbackFrom = origin != null ? origin.position() : start;
        this.demand = new ViewDemand(own, relay, views);
        this.output = new DecodedQueue(from.marker(), cascades.tables()::forgetWithParents);
        this.unlogged = new UnloggedChanges(source, server, known, output);
        this.maker = new EntryMaker(own, server, collations, known, output, unlogged, cascades);
        maker.children();
        if (!start.server().equals(server.identity())) {
            unlogged.forget();
        }
    }

    @Override
    public @Nullable Decoded<Checkpoint, MarkedEntry> read() throws SQLException {
        return next(true);
    }

    @Override
    public @Nullable Decoded<Checkpoint, MarkedEntry> poll() throws SQLException {
        return next(false);
    }

    private @Nullable Decoded<Checkpoint, MarkedEntry> next(boolean wait) throws SQLException {
        Decoded<Checkpoint, MarkedEntry> next = output.poll();
        if (next != null) {
            return next;
        }
        if (lookback != null) {
            lookBack(lookback);
            return null;
        }
        unlogged.lookIfDue();
        try {
            Deadline deadline = Deadline.after(LONGEST_READ);
            while (next == null && !deadline.hasPassed() && (wait || (events != null && events.isReady()))) {
                open().step();
                demand.meet(maker.children());
                next = output.poll();
            }
            return next;
        } catch (LostPositionException lost) {
            skipToEnd(String.valueOf(lost.getMessage()));
            return output.poll();
        } catch (IOException failure) {
            throw BinlogSource.failed(failure);
        }
    }

    private void lookBack(Lookback reading) throws SQLException {
        Deadline deadline = Deadline.after(LONGEST_READ);
        try {
            while (!reading.isDone()) {
                if (deadline.hasPassed()) {
                    return;
                }
                open().step();
            }
        } catch (LostPositionException purged) {
            LOG.debug("The binary log does not go back as far as the read views.", purged);
        } catch (IOException failure) {
            throw BinlogSource.failed(failure);
        }
        if (!reading.isExact()) {
            maker.children().restartAt(startMarker);
        }
        release();
        connection = new BinlogConnection();
        lookback = null;
    }

    private CommittedEvents open() throws IOException {
        if (events == null) {
            if (closed) {
                throw new IOException("the stream is closed");
            }
            connection.logIn(endpoint);
            events = new CommittedEvents(
                    new BinlogStream(connection, server, lookback != null ? lookbackFrom : start),
                    collations,
                    lookback != null ? lookback : maker);
        }
        return events;
    }

    private void skipToEnd(String reason) throws SQLException {
        LOG.warn("Changes are lost, because " + reason + ". Listeners get ChangesMissed.");
        release();
        connection = new BinlogConnection();
        Checkpoint end = source.end(endpoint, server);
        List<TableName> tables = new ArrayList<>(known.observed());
        known.readAgain();
        tables.addAll(known.observed());
        start = end.position();
        maker.rollBack();
        output.passMarker(end.marker());
        maker.children().passMarker(end.marker());
        maker.children().forgetAll();
        output.gap(tables, reason);
        maker.commit(start, true);
    }

    @Override
    public void close() {
        closed = true;
        connection.close();
    }

    /** For the relay's own thread, which alone may touch the held transactions. */
    void release() {
        connection.close();
        try {
            if (events != null) {
                events.close();
            }
        } catch (IOException failure) {
            LOG.warn("Could not remove the relay's temporary file.", failure);
        }
        events = null;
    }
}

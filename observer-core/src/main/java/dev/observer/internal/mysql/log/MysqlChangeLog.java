package dev.observer.internal.mysql.log;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.EntryFilter;
import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.HighWaterMark;
import dev.observer.internal.log.JustStored;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.relay.Heartbeats;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.Migrator;
import dev.observer.internal.support.AwaitableCounter;
import java.io.ByteArrayOutputStream;
import java.io.Reader;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads the log that the relay writes. Only {@link #head()} waits for the relay to catch up with the server. */
public final class MysqlChangeLog implements ChangeLog {

    private static final Log LOG = LogFactory.getLog(MysqlChangeLog.class);

    private static final String BOUNDS = """
            SELECT m.epoch, m.pruned_to, m.head, newest.tx, newest.stored_at,
              (SELECT CASE WHEN tx - transactions < ? THEN stored_at END FROM @.observer_log
               WHERE tx >= ? AND transactions > 0 ORDER BY tx, part LIMIT 1), m.format
            FROM @.meta m LEFT JOIN
              (SELECT tx, stored_at FROM @.observer_log WHERE transactions > 0 ORDER BY tx DESC, part DESC LIMIT 1) newest ON true""";

    /** A page may end at any block, so large ones are fetched only when they are reached. */
    private static final String BLOCKS = """
            SELECT tx, part, pieces, transactions, CASE WHEN pieces = 1 AND size <= 2048 THEN body END FROM @.observer_log
            WHERE tx BETWEEN ? AND ? AND (tx > ? OR part > ?) AND pieces > 0 ORDER BY tx, part LIMIT 100""";

    private final OwnTables tables;
    private final MysqlConnection connection;
    private final Markers markers;
    private final Heartbeats heartbeats;
    private final BooleanSupplier running;
    private final HighWaterMark mark = new HighWaterMark(HighWaterMark.Mark.NONE, newest -> {});
    private final JustStored<byte[]> justStored = new JustStored<>();
    private final AwaitableCounter commitSignal = new AwaitableCounter();

    @SuppressWarnings("ArrayRecordComponent")
    private record Stored(long last, int part, int pieces, int transactions, byte @Nullable [] body) {

        long first() {
            return last - Math.max(0, transactions - 1);
        }
    }

    /** While this instance is not {@code running}, there may be no relay to wait for. */
    public MysqlChangeLog(
            OwnTables tables,
            MysqlConnection connection,
            Markers markers,
            Heartbeats heartbeats,
            BooleanSupplier running) {
        this.heartbeats = heartbeats;
        this.running = running;
        this.tables = tables;
        this.connection = connection;
        this.markers = markers;
    }

    @Override
    public Bounds bounds(long fingerprinted) throws SQLException {
        return connection.call(own -> bounds(own, fingerprinted));
    }

    private Bounds bounds(Connection own, long fingerprinted) throws SQLException {
        return OwnTables.only(tables.sql(BOUNDS, fingerprinted, fingerprinted).query(own, row -> {
            Migrator.requireKnown("Database " + tables.schema(), row.getLong(7));
            long head = Math.max(row.getLong(3), row.getLong(4));
            return new Bounds(
                    row.getLong(1),
                    row.getLong(2),
                    head,
                    Objects.toString(row.getString(6), ""),
                    new HighWaterMark.Mark(
                            row.getLong(1),
                            head,
                            head == row.getLong(4) ? Objects.toString(row.getString(5), "") : ""));
        }));
    }

    @Override
    public LogPosition head() throws SQLException {
        if (running.getAsBoolean()) {
            markers.require(markers.commit());
        }
        return storedHead();
    }

    /** It is installed before anything can ask. */
    @Override
    public boolean exists() {
        return true;
    }

    @Override
    public String identity() throws SQLException {
        return connection.call(
                own -> OwnTables.only(tables.sql("SELECT identity FROM @.meta").query(own, row -> row.getString(1))));
    }

    @Override
    public LongPredicate seenBy(String seen) {
        long first = seen.isEmpty() ? Long.MIN_VALUE : Long.parseLong(seen);
        return marker -> marker < first;
    }

    @Override
    public @Nullable Instant unrelayedSince() {
        return heartbeats.unrelayedSince();
    }

    @Override
    public AwaitableCounter commitSignal() {
        return commitSignal;
    }

    /** Where the relay leaves its last {@link Block}. */
    public JustStored<byte[]> justStored() {
        return justStored;
    }

    @Override
    public @Nullable Instant storedAt(long transaction) throws SQLException {
        String millis = fingerprint(transaction);
        return millis.isEmpty() ? null : Instant.ofEpochMilli(Long.parseLong(millis));
    }

    @Override
    public Reader newReader() {
        return new Reader() {
            // The bounds come first, since rows past the head may yet be discarded. What is pruned meanwhile shows as
            // missing.
            @Override
            public Page read(Request request) throws SQLException {
                return connection.call(own -> {
                    Bounds bounds = bounds(own, request.fingerprinted());
                    return new Page(
                            bounds,
                            request.transaction() > bounds.head() ? List.of() : parts(own, request, bounds.head()));
                });
            }

            @Override
            public @Nullable Relayed justStored(HighWaterMark.Mark after, Request request) {
                JustStored.Batch<byte[]> batch = justStored.takeAfter(after);
                return batch == null ? null : relayed(batch, request);
            }
        };
    }

    private Relayed relayed(JustStored.Batch<byte[]> batch, Request request) {
        EntryFilter filter = new EntryFilter(request.selection(), naming());
        List<Part> parts = new ArrayList<>();
        for (Block.Transaction transaction : Block.decode(batch.content())) {
            parts.add(new Part(
                    request.transaction() + parts.size(),
                    0,
                    told(transaction, filter),
                    Part.State.LAST,
                    transaction.marker()));
        }
        return new Relayed(new Page(batch.bounds(), parts), batch.begunAt());
    }

    private static List<Entry> told(Block.Transaction transaction, EntryFilter filter) {
        return transaction.entries().stream()
                .map(filter::of)
                .filter(Objects::nonNull)
                .toList();
    }

    private List<Part> parts(Connection own, Request request, long head) throws SQLException {
        List<Stored> blocks = tables.sql(BLOCKS, request.transaction(), head, request.transaction(), request.offset())
                .query(
                        own,
                        row -> new Stored(
                                row.getLong(1), row.getInt(2), row.getInt(3), row.getInt(4), row.getBytes(5)));
        EntryFilter filter = new EntryFilter(request.selection(), naming());

        List<Part> parts = new ArrayList<>();
        long open = request.transaction();
        long offset = request.offset();
        long entries = 0;
        // Not the size of the blocks, which may have been deflated to a thousandth.
        HeapSize size = new HeapSize();
        for (int i = 0;
                i < blocks.size()
                        && entries < request.limit().entries()
                        && size.bytes() < request.limit().bytes();
                i++) {
            Stored block = blocks.get(i);
            byte[] body = block.body() != null ? block.body() : fetch(own, block);
            boolean follows = block.part() - block.pieces() == (block.last() == open ? offset : START);
            List<Block.Transaction> transactions = follows ? decode(block, body) : List.of();
            if (transactions.isEmpty()) {
                parts.add(new Part(
                        Math.max(block.first(), request.transaction()), block.part(), List.of(), Part.State.DAMAGED));
            }
            long number = block.first();
            for (Block.Transaction transaction : transactions) {
                parts.add(new Part(
                        number++,
                        block.part(),
                        told(transaction, filter),
                        block.transactions() > 0 ? Part.State.LAST : Part.State.MORE,
                        transaction.marker()));
                entries += transaction.entries().size();
                transaction.entries().forEach(size::add);
            }
            if (block.body() == null) {
                // It took round trips of its own, and the connection is shared.
                break;
            }
            open = block.last();
            offset = block.part();
        }
        return parts;
    }

    /** Empty if a piece is missing. */
    private byte[] fetch(Connection own, Stored block) throws SQLException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        int found = tables.sql(
                        "SELECT body FROM @.observer_log WHERE tx = ? AND part BETWEEN ? AND ? ORDER BY part",
                        block.last(),
                        block.part() - block.pieces() + 1,
                        block.part())
                .query(own, row -> {
                    body.writeBytes(row.getBytes(1));
                    return true;
                })
                .size();
        return found == block.pieces() ? body.toByteArray() : new byte[0];
    }

    /** Empty if it is damaged. */
    private static List<Block.Transaction> decode(Stored block, byte[] body) {
        try {
            List<Block.Transaction> transactions = Block.decode(body);
            Assert.isTrue(transactions.size() == Math.max(1, block.transactions()), "a wrong count");
            return transactions;
        } catch (RuntimeException damaged) {
            // The exception is not logged, since it may hold row data.
            LOG.error("Could not understand part " + block.part() + " of transaction " + block.last() + " in the log.");
            return List.of();
        }
    }

    @Override
    public List<TableName> tablesSince(long transaction) throws SQLException {
        List<TableName> names = new ArrayList<>(tables.messages());
        names.addAll(connection.call(own -> new StoredDefinitions(tables).namesSince(own, transaction)));
        return names;
    }

    /** The numbers go on, so the relay need not know. Pruning removes the rows. */
    @Override
    public void renewEpoch(long outdated) throws SQLException {
        connection.call(own -> tables.sql(
                        "UPDATE @.meta SET epoch = ?, pruned_to = greatest(pruned_to, ?) WHERE epoch = ?",
                        MysqlInstaller.newEpoch(),
                        bounds(own, 0).head(),
                        outdated)
                .update(own));
    }

    @Override
    public HighWaterMark highWaterMark() {
        return mark;
    }

    @Override
    public Naming naming() {
        return tables.naming();
    }
}

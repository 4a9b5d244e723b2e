package dev.observer.internal.postgres.logical;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.HighWaterMark;
import dev.observer.internal.log.JustStored;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.log.PackedCodec;
import dev.observer.internal.postgres.log.PackedEntry;
import dev.observer.internal.postgres.log.PackedTransaction;
import dev.observer.internal.relay.FencedException;
import dev.observer.internal.relay.RelayStore;
import dev.observer.internal.support.Deadline;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Stores one term's transactions, each as one row of the table {@code tx}. */
final class PackedStore implements RelayStore<WalPosition, PackedEntry> {

    /** The slot moves on only with what is stored, so the WAL of other databases and other tables would pile up. */
    private static final long MOST_IDLE_BYTES = 1 << 20;

    private static final Duration BETWEEN_IDLE_BARRIERS = Duration.ofSeconds(3);

    private final PostgresConnection dedicated;
    private final ModeSwitch steering;
    private final long token;
    private final JustStored<List<PackedTransaction>> justStored;
    private final Listener listener;

    /** Those of the transaction that is being stored, which may come in parts. */
    private final Set<Long> layouts = new HashSet<>();

    private HighWaterMark.Mark newest = HighWaterMark.Mark.NONE;

    private int parts;
    private Deadline nextIdleBarrier = Deadline.after(Duration.ZERO);

    /** What the server says of a store in which every transaction was new. */
    private record Receipt(long epoch, long head, List<Long> xids, long consumers) {}

    /** Is told after each store. */
    interface Listener {
        void stored(boolean anyTransaction);
    }

    PackedStore(
            PostgresConnection dedicated,
            ModeSwitch steering,
            long token,
            JustStored<List<PackedTransaction>> justStored,
            Listener listener) {
        this.justStored = justStored;
        this.dedicated = dedicated;
        this.steering = steering;
        this.token = token;
        this.listener = listener;
    }

    // The commit that makes the parts count is synchronous, and makes them durable too.
    @Override
    public void storePart(List<PackedEntry> entries) throws SQLException {
        PackedCodec body = new PackedCodec();
        body.pack(entries);
        write(
                "SET LOCAL synchronous_commit = off; SELECT @schema@.store_part(?, ?, ?)",
                token,
                lastSeq(entries),
                body.toBytes());
        parts++;
        noteLayouts(entries);
    }

    @Override
    public void discardParts() throws SQLException {
        write("SELECT @schema@.store_part(?, 0, NULL)", token);
        parts = 0;
        layouts.clear();
    }

    @Override
    public void store(List<Transaction<WalPosition, PackedEntry>> transactions, WalPosition position)
            throws SQLException {
        int count = transactions.size();
        long[] xids = new long[count];
        long[] lastSeqs = new long[count];
        int[] starts = new int[count];
        int[] sizes = new int[count];
        String[] layoutLists = new String[count];
        PackedCodec bodies = new PackedCodec();
        for (int i = 0; i < count; i++) {
            Transaction<WalPosition, PackedEntry> transaction = transactions.get(i);
            xids[i] = transaction.position().xid();
            lastSeqs[i] = lastSeq(transaction.entries());
            starts[i] = bodies.size();
            bodies.pack(transaction.entries());
            sizes[i] = bodies.size() - starts[i];
            noteLayouts(transaction.entries());
            layoutLists[i] = layouts.stream().map(String::valueOf).collect(joining(",", "{", "}"));
            layouts.clear();
        }
        long[] logged = transactions.stream()
                .map(Transaction::position)
                .filter(WalPosition::logged)
                .mapToLong(WalPosition::xid)
                .toArray();
        byte[] bytes = bodies.toBytes();
        long begunAt = System.nanoTime();
        List<Receipt> receipts = write(
                "SELECT * FROM @schema@.store_relayed(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                PackedStore::receipt,
                token,
                position.lsn(),
                xids,
                lastSeqs,
                starts,
                sizes,
                bytes,
                parts,
                logged,
                layoutLists);
        if (count > 0) {
            justStored.set(null);
        }
        for (Receipt receipt : receipts) {
            List<PackedTransaction> stored = IntStream.range(0, count)
                    .mapToObj(i -> new PackedTransaction(
                            receipt.head() - count + 1 + i,
                            receipt.xids().get(i),
                            lastSeqs[i],
                            ByteBuffer.wrap(bytes, starts[i], sizes[i]).slice()))
                    .toList();
            handOver(stored, receipt, begunAt, parts == 0 && bytes.length <= JustStored.MOST_BYTES);
        }
        parts = 0;
        listener.stored(count > 0);
    }

    private static Receipt receipt(ResultSet row) throws SQLException {
        return new Receipt(
                row.getLong(1), row.getLong(2), List.of((Long[]) row.getArray(3).getArray()), row.getLong(4));
    }

    private void handOver(List<PackedTransaction> stored, Receipt receipt, long begunAt, boolean small) {
        HighWaterMark.Mark previous = newest;
        newest = new HighWaterMark.Mark(
                receipt.epoch(), receipt.head(), stored.get(stored.size() - 1).fingerprint());
        if (small && previous.transaction() + stored.size() == receipt.head()) {
            justStored.set(new JustStored.Batch<>(previous, newest, begunAt, receipt.consumers(), stored));
        }
    }

    private void noteLayouts(List<PackedEntry> entries) {
        entries.forEach(entry -> layouts.add(entry.skippableBy()));
    }

    private static long lastSeq(List<PackedEntry> entries) {
        return entries.get(entries.size() - 1).seq();
    }

    private void write(String sql, Object... arguments) throws SQLException {
        write(sql, row -> true, arguments);
    }

    private <T> List<T> write(String sql, SqlFunction<ResultSet, T> row, Object... arguments) throws SQLException {
        try {
            return dedicated.call(queries -> queries.prepared(() -> queries.write(sql, row, arguments)));
        } catch (SQLException failure) {
            throw Queries.isState(failure, "OB001") ? deposed() : failure;
        }
    }

    /** A failure here ends the term. So does the server's shutdown, which an open stream would hold up. */
    @Override
    public void maintain() throws SQLException {
        SlotStatus now = dedicated.call(steering::steer);
        if (now.token() != token) {
            throw deposed();
        }
        if (now.held() > MOST_IDLE_BYTES && nextIdleBarrier.hasPassed()) {
            nextIdleBarrier = Deadline.after(BETWEEN_IDLE_BARRIERS);
            write("SELECT @schema@.send_barrier()");
        }
    }

    private static FencedException deposed() {
        return new FencedException("another term has begun, the slot was lost, or logical capture is off");
    }
}

package dev.observer.internal.postgres.logical;

import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.log.PackedCodec;
import dev.observer.internal.postgres.log.PackedEntry;
import dev.observer.internal.relay.FencedException;
import dev.observer.internal.relay.RelayStore;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Stores one term's transactions, each as one row of the table {@code tx}. */
final class PackedStore implements RelayStore<WalPosition, PackedEntry> {

    /** The slot moves on only with what is stored, so the WAL of other databases and other tables would pile up. */
    private static final long MOST_IDLE_BYTES = 1 << 20;

    private static final Duration BETWEEN_IDLE_BARRIERS = Duration.ofSeconds(3);

    private final PostgresConnection dedicated;
    private final ModeSwitch steering;
    private final long token;
    private final Listener listener;

    private int parts;
    private Deadline nextIdleBarrier = Deadline.after(Duration.ZERO);

    /** Is told after each store. */
    interface Listener {
        void stored(boolean anyTransaction);
    }

    PackedStore(PostgresConnection dedicated, ModeSwitch steering, long token, Listener listener) {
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
    }

    @Override
    public void discardParts() throws SQLException {
        write("SELECT @schema@.store_part(?, 0, NULL)", token);
        parts = 0;
    }

    @Override
    public void store(List<Transaction<WalPosition, PackedEntry>> transactions, WalPosition position)
            throws SQLException {
        int count = transactions.size();
        long[] xids = new long[count];
        long[] lastSeqs = new long[count];
        int[] starts = new int[count];
        int[] sizes = new int[count];
        PackedCodec bodies = new PackedCodec();
        for (int i = 0; i < count; i++) {
            Transaction<WalPosition, PackedEntry> transaction = transactions.get(i);
            xids[i] = transaction.position().xid();
            lastSeqs[i] = lastSeq(transaction.entries());
            starts[i] = bodies.size();
            bodies.pack(transaction.entries());
            sizes[i] = bodies.size() - starts[i];
        }
        long[] logged = transactions.stream()
                .map(Transaction::position)
                .filter(WalPosition::logged)
                .mapToLong(WalPosition::xid)
                .toArray();
        write(
                "SELECT @schema@.store_relayed(?, ?, ?, ?, ?, ?, ?, ?, ?)",
                token,
                position.lsn(),
                xids,
                lastSeqs,
                starts,
                sizes,
                bodies.toBytes(),
                parts,
                logged);
        parts = 0;
        listener.stored(count > 0);
    }

    private static long lastSeq(List<PackedEntry> entries) {
        return entries.get(entries.size() - 1).seq();
    }

    private void write(String sql, Object... arguments) throws SQLException {
        try {
            dedicated.call(queries -> queries.write(sql, row -> true, arguments));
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

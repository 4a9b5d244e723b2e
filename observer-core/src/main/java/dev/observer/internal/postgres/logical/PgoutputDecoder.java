package dev.observer.internal.postgres.logical;

import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.log.PackedEntry;
import dev.observer.internal.relay.Decoded;
import dev.observer.internal.relay.Decoder;
import dev.observer.internal.relay.FencedException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Reads version 1 of pgoutput's protocol, in which the server sends each transaction whole, after its commit. */
final class PgoutputDecoder implements Decoder<WalPosition, PackedEntry> {

    /** The server counts time from the year 2000. */
    static final long EPOCH_MICROS = 946_684_800_000_000L;

    private static final Log LOG = LogFactory.getLog(PgoutputDecoder.class);

    private final WalStream stream;
    private final String prefix;
    private final PostgresConnection dedicated;
    private final Relations relations;
    private final long stored;
    private final Runnable slotFailed;
    private final Queue<Decoded<WalPosition, PackedEntry>> ready = new ArrayDeque<>();

    private @Nullable OpenTransaction open;
    private @Nullable String countedContext;
    private boolean skipped;

    /** {@code stored} may be beyond where the stream began, since an earlier relay may have stored more meanwhile. */
    PgoutputDecoder(WalStream stream, String prefix, PostgresConnection dedicated, long stored, Runnable slotFailed) {
        this.stream = stream;
        this.prefix = prefix;
        this.dedicated = dedicated;
        this.relations = new Relations(dedicated);
        this.stored = stored;
        this.slotFailed = slotFailed;
        stream.acknowledge(stored);
    }

    @Override
    public @Nullable Decoded<WalPosition, PackedEntry> read() throws SQLException {
        if (skipped && ready.isEmpty()) {
            throw new FencedException("the stream must be opened anew, after the transaction that it could not send");
        }
        return next(true);
    }

    @Override
    public @Nullable Decoded<WalPosition, PackedEntry> poll() throws SQLException {
        return next(false);
    }

    // Between transactions it returns after each message, so that a flood of those cannot hold up the term's upkeep.
    private @Nullable Decoded<WalPosition, PackedEntry> next(boolean wait) throws SQLException {
        while (ready.isEmpty() && !skipped) {
            WalStream.Message message = receive(wait);
            if (message != null) {
                take(message);
            }
            if (message == null || (wait && open == null)) {
                break;
            }
        }
        return ready.poll();
    }

    private WalStream.@Nullable Message receive(boolean wait) throws SQLException {
        try {
            return stream.receive(wait);
        } catch (SQLException failure) {
            OpenTransaction unsendable = open;
            if (Queries.isState(failure, "22", "54") && unsendable != null && unsendable.commitLsn() >= stored) {
                // The server's message may hold row data.
                LOG.error("The server could not send a transaction from the replication slot (SQLSTATE "
                        + failure.getSQLState() + "), so its changes are missed.");
                ready.add(unsendable.skip(
                        "a transaction could not be turned into text (SQLSTATE " + failure.getSQLState() + ")"));
                skipped = true;
                return null;
            }
            // A publication that did not exist at that place, or WAL that has gone.
            if (Queries.isState(failure, "42704", "58P01")) {
                slotFailed.run();
            }
            throw failure;
        }
    }

    /** Entries that follow one message share its context, so that counts once. */
    @SuppressWarnings({"ReferenceEquality", "StringEquality"})
    private void add(PackedEntry entry) {
        String context = entry.context();
        ready.add(new Decoded.Item<>(
                entry, entry.size() + (context == null || context == countedContext ? 0 : context.length())));
        countedContext = context;
    }

    private void take(WalStream.Message message) throws SQLException {
        ByteBuffer data = message.data();
        char type = (char) data.get();
        OpenTransaction current = open;
        if (type == 'B') {
            open = new OpenTransaction(data, prefix, relations, dedicated, this::add);
        } else if (type == 'R') {
            relations.describe(Relation.read(data));
        } else if (current != null && current.commitLsn() >= stored) {
            switch (type) {
                case 'I', 'U', 'D' -> current.change(type, message);
                case 'T' -> current.truncate(message);
                case 'M' -> current.message(message);
                case 'C' -> ready.add(current.commit(data.getLong(data.position() + 9)));
                // Types' names are looked up, since the stream does not give an array's element. Origins do not matter.
                default -> {}
            }
        }
        if (type == 'C') {
            open = null;
        }
    }

    boolean isWithinTransaction() {
        return open != null;
    }

    @Override
    public void acknowledge(WalPosition position) {
        stream.acknowledge(position.lsn());
    }

    @Override
    public void close() {
        stream.close();
    }
}

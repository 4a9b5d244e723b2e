package dev.observer.internal.mysql.stream;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.log.HighWaterMark;
import dev.observer.internal.log.JustStored;
import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.log.Block;
import dev.observer.internal.mysql.log.Checkpoint;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.mysql.log.StoredDefinitions;
import dev.observer.internal.relay.FencedException;
import dev.observer.internal.relay.RelayStore;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sqlite.session.Transaction;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Appends to the log. A batch is usually one statement that commits by itself, so a relay that freezes holds no row's lock.
 * Each statement writes only while {@code meta} has this term's token.
 */
final class MysqlRelayStore implements RelayStore<Checkpoint, MarkedEntry> {

    /** Far below the smallest packet that a server is likely to allow, even as hexadecimal digits. */
    private static final int PIECE_BYTES = 1 << 20;

    private static final String APPEND = """
            INSERT INTO @.observer_log (tx, part, pieces, transactions, size, stored_at, marker, place, body)
            SELECT ?, ?, ?, ?, ?, ?, ?, ?, ? FROM @.meta WHERE id = 1 AND token = ? AND epoch = ? LOCK IN SHARE MODE""";

    private static final String NEWEST = """
            (SELECT head, place, marker, 1 FROM @.meta) UNION ALL
            (SELECT tx, place, marker, 0 FROM @.observer_log WHERE transactions > 0 ORDER BY tx DESC, part DESC LIMIT 1)
            ORDER BY 1 DESC, 4 DESC LIMIT 1""";

    private final OwnTables own;
    private final MysqlConnection connection;
    private final JustStored<byte[]> justStored;
    private final Runnable stored;
    private final long token = new SecureRandom().nextLong();
    private Runnable atClose = () -> {};
    private Checkpoint reached;
    private long head;
    private long savedHead = -1;

    private int parts;

    /** A new epoch does not end the term, so each insert checks it. */
    private long epoch;

    private HighWaterMark.Mark newest = HighWaterMark.Mark.NONE;

    /** What the reader may have once it is committed. */
    private JustStored.@Nullable Batch<byte[]> appended;

    /** Fences off the earlier relay, and finds where it got to. {@code stored} is run after each store. */
    MysqlRelayStore(OwnTables own, MysqlConnection connection, JustStored<byte[]> justStored, Runnable stored)
            throws SQLException {
        this.justStored = justStored;
        this.own = own;
        this.connection = connection;
        this.stored = stored;
        connection.call(own.sql("UPDATE @.meta SET token = ?", token)::update);
        Map<TableName, TableDefinition> shapes = connection.call(new StoredDefinitions(own)::load);
        Map.Entry<Long, Checkpoint> last = connection.call(open -> own.sql(NEWEST)
                .query(
                        open,
                        row -> Map.entry(
                                row.getLong(1),
                                new Checkpoint(BinlogPosition.parse(row.getString(2)), row.getLong(3), shapes)))
                .get(0));
        this.head = last.getKey();
        this.reached = last.getValue();
        discardParts();
        connection.call(open -> savePosition(open, reached));
        announce(head);
    }

    Checkpoint reached() {
        return reached;
    }

    void atClose(Runnable action) {
        atClose = action;
    }

    @Override
    public void storePart(List<MarkedEntry> entries) throws SQLException {
        connection.call(open -> append(open, List.of(entries), 0, reached));
    }

    @Override
    public void discardParts() throws SQLException {
        connection.call(own.sql(
                "DELETE FROM @.observer_log WHERE tx > ? AND (SELECT token FROM @.meta LOCK IN SHARE MODE) = ?",
                head,
                token)::update);
        parts = 0;
    }

    @SuppressWarnings("ReferenceEquality")
    @Override
    public void store(List<Transaction<Checkpoint, MarkedEntry>> transactions, Checkpoint position)
            throws SQLException {
        long before = head;
        // The map is replaced whenever a table changes.
        boolean reshaped = position.shapes() != reached.shapes();
        connection.call(open -> !reshaped
                ? write(open, transactions, position)
                : DataSources.inTransaction(open, () -> {
                    savePosition(open, reached);
                    write(open, transactions, position);
                    new StoredDefinitions(own).save(open, reached.shapes(), position.shapes(), head);
                    return savePosition(open, position);
                }));
        reached = position;
        if (head != before) {
            justStored.set(appended);
            appended = null;
        }
        stored.run();
        if (head != before) {
            announce(before);
        }
    }

    private boolean write(Connection open, List<Transaction<Checkpoint, MarkedEntry>> transactions, Checkpoint position)
            throws SQLException {
        List<Transaction<Checkpoint, MarkedEntry>> whole = transactions;
        if (parts > 0 && !transactions.isEmpty()) {
            append(
                    open,
                    List.of(transactions.get(0).entries()),
                    1,
                    transactions.get(0).position());
            whole = transactions.subList(1, transactions.size());
        }
        if (!whole.isEmpty()) {
            append(open, whole.stream().map(Transaction::entries).toList(), whole.size(), position);
        }
        return (!whole.isEmpty() && position.marker() == reached.marker()) || savePosition(open, position);
    }

    /** Writes a block that ends so many transactions. Readers see it when its last piece is there. */
    private boolean append(Connection open, List<List<MarkedEntry>> transactions, int ended, Checkpoint after)
            throws SQLException {
        byte[] body = Block.encode(transactions.stream()
                .map(entries -> new Block.Transaction(
                        entries.get(0).marker(),
                        entries.stream().map(MarkedEntry::entry).toList()))
                .toList());
        int pieces = (body.length + PIECE_BYTES - 1) / PIECE_BYTES;
        long begunAt = System.nanoTime();
        long storedAt = System.currentTimeMillis();
        boolean handsOver = parts == 0 && body.length <= JustStored.MOST_BYTES;
        for (int piece = 1; piece <= pieces; piece++) {
            byte[] bytes =
                    Arrays.copyOfRange(body, (piece - 1) * PIECE_BYTES, Math.min(body.length, piece * PIECE_BYTES));
            boolean last = piece == pieces;
            while (own.sql(
                                    APPEND,
                                    head + Math.max(1, ended),
                                    parts,
                                    last ? pieces : 0,
                                    last ? ended : 0,
                                    bytes.length,
                                    storedAt,
                                    after.marker(),
                                    after.position().text(),
                                    bytes,
                                    token,
                                    epoch)
                            .update(open)
                    <= 0) {
                followEpoch(open);
            }
            parts++;
        }
        if (ended > 0) {
            HighWaterMark.Mark previous = newest;
            newest = new HighWaterMark.Mark(epoch, head + ended, Long.toString(storedAt));
            appended = handsOver ? new JustStored.Batch<>(previous, newest, begunAt, 0, body) : null;
        }
        head += ended;
        parts = ended > 0 ? 0 : parts;
        return true;
    }

    private void followEpoch(Connection open) throws SQLException {
        List<Long> renewed = own.sql("SELECT epoch FROM @.meta WHERE token = ? AND epoch <> ?", token, epoch)
                .query(open, row -> row.getLong(1));
        fenced(!renewed.isEmpty());
        epoch = renewed.get(0);
    }

    private boolean savePosition(Connection open, Checkpoint position) throws SQLException {
        // A driver may count only the rows that an update changes.
        fenced(own.sql(
                                        "UPDATE @.meta SET head = ?, place = ?, marker = ? WHERE token = ?",
                                        head,
                                        position.position().text(),
                                        position.marker(),
                                        token)
                                .update(open)
                        > 0
                || holdsToken(open));
        savedHead = head;

        return true;
    }

    private boolean holdsToken(Connection open) throws SQLException {
        return !own.sql(
                        "SELECT 1 FROM @.meta WHERE token = ? AND is_used_lock(?) = connection_id()",
                        token,
                        own.relayLock())
                .query(open, row -> true)
                .isEmpty();
    }

    /** Wakes the other instances, which wait for the lock of the head that they know. */
    private void announce(long former) throws SQLException {
        connection.call(open -> own.sql(
                        "SELECT get_lock(?, 1), release_lock(?)",
                        own.headLock(head),
                        own.headLock(former == head ? -1 : former))
                .query(open, row -> true));
    }

    /** Asking also keeps the server from ending the connection, and so the lock. */
    @Override
    public void maintain() throws SQLException {
        fenced(connection.call(this::holdsToken));
        if (savedHead != head) {
            connection.call(open -> savePosition(open, reached));
        }
    }

    private static void fenced(boolean held) throws FencedException {
        if (!held) {
            throw new FencedException("its lock has ended, or another instance has taken over");
        }
    }

    @Override
    public void close() {
        atClose.run();
        connection.disconnect();
    }
}

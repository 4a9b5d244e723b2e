package dev.observer.internal.mysql.log;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.entry.Entry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The stored form of some transactions: their sizes and markers, and then all their entries as one chunk, so that a layout is
 * written once. A long one is deflated, since the server writes it to its binary log too.
 */
public final class Block {

    private static final int PLAIN = 0;
    private static final int DEFLATED = 1;
    private static final int WORTH_DEFLATING = 2048;

    private Block() {}

    /**
     * A transaction's entries, or some of them.
     *
     * @param marker the number of the last marker before it
     */
    public record Transaction(long marker, List<Entry> entries) {}

    public static byte[] encode(List<Transaction> transactions) {
        List<Entry> entries = new ArrayList<>();
        transactions.forEach(transaction -> entries.addAll(transaction.entries()));
        byte[] chunk = ChunkCodec.encode(new Chunk(0, 0, entries, true, 0));
        boolean deflated = chunk.length >= WORTH_DEFLATING;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(deflated ? DEFLATED : PLAIN);
        ByteBuffer header = ByteBuffer.allocate(Integer.BYTES + transactions.size() * (Long.BYTES + Integer.BYTES));
        header.putInt(transactions.size());
        transactions.forEach(transaction -> header.putLong(transaction.marker())
                .putInt(transaction.entries().size()));
        Deflater deflater = deflated ? new Deflater(Deflater.BEST_SPEED) : null;
        try (OutputStream out = deflater != null ? new DeflaterOutputStream(bytes, deflater, 1 << 14) : bytes) {
            out.write(header.array());
            out.write(chunk);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        } finally {
            if (deflater != null) {
                deflater.end();
            }
        }
        return bytes.toByteArray();
    }

    /** Damaged bytes give a RuntimeException, whose message may hold row data. */
    static List<Transaction> decode(byte[] stored) {
        InputStream rest = new ByteArrayInputStream(stored, 1, stored.length - 1);
        try (DataInputStream in = new DataInputStream(stored[0] == DEFLATED ? new InflaterInputStream(rest) : rest)) {
            ByteBuffer header =
                    ByteBuffer.wrap(in.readNBytes(Math.multiplyExact(in.readInt(), Long.BYTES + Integer.BYTES)));
            List<Entry> entries = ChunkCodec.decode(in.readAllBytes()).entries();
            List<Transaction> transactions = new ArrayList<>();
            for (int from = 0; header.hasRemaining(); ) {
                long marker = header.getLong();
                int to = from + header.getInt();
                transactions.add(new Transaction(marker, entries.subList(from, to)));
                from = to;
            }
            return transactions;
        } catch (IOException damaged) {
            throw new UncheckedIOException(damaged);
        }
    }
}

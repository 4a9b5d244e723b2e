package dev.observer.internal.entry;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** A hash table in a {@link ScratchSpace}, which has a few numbers for each key. It knows a key by 127 bits of its SHA-256. */
final class KeyIndex implements AutoCloseable {

    private static final int DIGEST = 2;

    private final int width;
    private final MessageDigest sha;
    private ScratchSpace cells = new ScratchSpace();
    private int bits = 4;
    private long used;

    KeyIndex(int numbers) {
        this.width = DIGEST + numbers;
        try {
            this.sha = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** The key's cell, whose numbers are 0 at first. It is good until the next call. */
    long cellOf(RowKey key) {
        if (used >= 1L << (bits - 1)) {
            grow();
        }
        ByteBuffer digest = ByteBuffer.wrap(sha.digest(Fields.encode(key.values())));
        return find(digest.getLong() | 1, digest.getLong());
    }

    long get(long cell, int number) {
        return cells.get(cell + DIGEST + number);
    }

    void set(long cell, int number, long value) {
        cells.set(cell + DIGEST + number, value);
    }

    // By the highest bits, so that growing reads and writes the file in order.
    private long find(long high, long low) {
        for (long slot = high >>> (Long.SIZE - bits); ; slot = (slot + 1) % (1L << bits)) {
            long cell = slot * width;
            if (cells.get(cell) == 0) {
                cells.set(cell, high);
                cells.set(cell + 1, low);
                used++;
            }
            if (cells.get(cell) == high && cells.get(cell + 1) == low) {
                return cell;
            }
        }
    }

    private void grow() {
        try (ScratchSpace old = cells) {
            long end = (1L << bits) * width;
            cells = new ScratchSpace();
            bits++;
            used = 0;
            for (long from = 0; from < end; from += width) {
                if (old.get(from) != 0) {
                    long to = find(old.get(from), old.get(from + 1));
                    for (int i = DIGEST; i < width; i++) {
                        cells.set(to + i, old.get(from + i));
                    }
                }
            }
        }
    }

    @Override
    public void close() {
        cells.close();
    }
}

package dev.observer.internal.entry;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A queue of chunks in a private temporary file, which is used as a ring and exists only while it holds any. */
public final class SpillFile {

    private static final Log LOG = LogFactory.getLog(SpillFile.class);

    private final long capacity;

    // Not a FileChannel: a writer's interrupt would close that for everyone.
    private @Nullable RandomAccessFile file;
    private @Nullable File leftOver;
    private long head;
    private long tail;

    public SpillFile(long capacity) {
        this.capacity = capacity;
    }

    /** False if there is no room. */
    public boolean offer(Chunk chunk) throws IOException {
        byte[] bytes = ChunkCodec.encode(chunk);
        if (tail - head + Integer.BYTES + bytes.length > capacity) {
            return false;
        }
        byte[] framed = ByteBuffer.allocate(Integer.BYTES + bytes.length)
                .putInt(bytes.length)
                .put(bytes)
                .array();
        RandomAccessFile ring = open();
        int first = seek(ring, tail, framed.length);
        ring.write(framed, 0, first);
        ring.seek(0);
        ring.write(framed, first, framed.length - first);
        tail += framed.length;
        return true;
    }

    public Chunk take() throws IOException {
        Chunk chunk =
                ChunkCodec.decode(read(ByteBuffer.wrap(read(Integer.BYTES)).getInt()));
        if (head == tail) {
            clear();
        }
        return chunk;
    }

    public void clear() {
        head = 0;
        tail = 0;
        try {
            if (file != null) {
                file.close();
            }
            if (leftOver != null) {
                Files.delete(leftOver.toPath());
            }
        } catch (IOException failure) {
            LOG.warn("Could not remove the delivery backlog's temporary file.", failure);
        }
        file = null;
        leftOver = null;
    }

    private byte[] read(int length) throws IOException {
        byte[] bytes = new byte[length];
        RandomAccessFile ring = open();
        int first = seek(ring, head, length);
        ring.readFully(bytes, 0, first);
        ring.seek(0);
        ring.readFully(bytes, first, length - first);
        head += length;
        return bytes;
    }

    /** Returns how many of the bytes lie before the ring's end. */
    private int seek(RandomAccessFile ring, long offset, int length) throws IOException {
        ring.seek(offset % capacity);
        return (int) Math.min(length, capacity - offset % capacity);
    }

    private RandomAccessFile open() throws IOException {
        if (file == null) {
            File created = Files.createTempFile("observer-backlog", null).toFile();
            file = new RandomAccessFile(created, "rw");
            // Where an open file can be deleted, not even a crash leaves row data behind.
            leftOver = created.delete() ? null : created;
        }
        return file;
    }
}

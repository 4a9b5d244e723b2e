package dev.observer.internal.mysql.binlog;

import dev.observer.internal.mysql.value.Bytes;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** The server's messages one after another, each as a stream. A long one comes in several packets. */
final class Packets extends InputStream {

    private static final int FULL = 0xffffff;

    private final Buffer in;
    private final InputStream wire;
    private final byte[] header = new byte[4];
    private int left;
    private boolean continued;

    /** Under TLS {@code plain} shows only what has been decrypted, and {@code wire} the rest of what has arrived. */
    Packets(InputStream plain, InputStream wire) {
        this.in = new Buffer(plain);
        this.wire = wire;
    }

    /** Passes what is left of the present message, and waits for the next. */
    void next() throws IOException {
        while (hasMore()) {
            in.skipNBytes(left);
            left = 0;
        }
        readHeader();
    }

    /** Whether a further message has begun to arrive. */
    boolean isReady() throws IOException {
        return in.buffered() > left || wire.available() > 0 || in.available() > left;
    }

    @Override
    public int read() throws IOException {
        if (!hasMore()) {
            return -1;
        }
        left--;
        return unlessEnded(in.read());
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        int count = unlessEnded(in.read(into, offset, Math.min(length, left)));
        left -= count;
        return count;
    }

    private boolean hasMore() throws IOException {
        if (left == 0 && continued) {
            readHeader();
        }
        return left > 0;
    }

    private void readHeader() throws IOException {
        unlessEnded(in.readNBytes(header, 0, header.length) - header.length);
        left = (int) new Bytes(header).unsigned(3);
        continued = left == FULL;
    }

    private static int unlessEnded(int result) throws EOFException {
        if (result < 0) {
            throw new EOFException("the server has closed the connection");
        }
        return result;
    }

    private static final class Buffer extends BufferedInputStream {

        Buffer(InputStream socket) {
            super(socket, 1 << 16);
        }

        /** Unlike {@code available}, it makes no system call. */
        int buffered() {
            return count - pos;
        }
    }
}

package dev.observer.internal.mysql.binlog;

import dev.observer.internal.schema.TableName;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Events whose fate is not known yet: the first in memory, and the rest in a private temporary file. */
final class HeldEvents {

    private static final long IN_MEMORY = 1L << 20;

    private final List<BinlogEvent> first = new ArrayList<>();

    /** A table map of each table whose rows were left out. */
    private final Map<TableName, BinlogEvent> leftOut = new HashMap<>();

    private long firstBytes;
    private int taken;
    private @Nullable RandomAccessFile file;
    private @Nullable File leftOver;
    private long written;
    private long read;

    /** How much was held at some time. */
    record Mark(int inMemory, long inFile) {}

    void add(BinlogEvent event) throws IOException {
        if (written == 0 && firstBytes < IN_MEMORY) {
            first.add(event);
            firstBytes += event.body().length + 64;
            return;
        }
        RandomAccessFile out = open();
        out.seek(written);
        out.write(ByteBuffer.allocate(BinlogEvent.HEADER)
                .putShort((short) event.type())
                .putLong(event.seconds())
                .putInt(event.flags())
                .put((byte) (event.whole() ? 1 : 0))
                .putInt(event.body().length)
                .array());
        out.write(event.body());
        written += BinlogEvent.HEADER + event.body().length;
    }

    void leaveOut(BinlogEvent tableMap) {
        leftOut.putIfAbsent(TableMap.name(tableMap), tableMap);
    }

    Collection<BinlogEvent> leftOut() {
        return leftOut.values();
    }

    Mark mark() {
        return new Mark(first.size(), written);
    }

    void dropAfter(Mark mark) {
        first.subList(mark.inMemory(), first.size()).clear();
        written = mark.inFile();
    }

    /** Null after the last. */
    @Nullable
    BinlogEvent take() throws IOException {
        if (taken < first.size()) {
            return first.get(taken++);
        }
        if (read == written) {
            return null;
        }
        RandomAccessFile in = open();
        byte[] header = new byte[BinlogEvent.HEADER];
        in.seek(read);
        in.readFully(header);
        ByteBuffer fields = ByteBuffer.wrap(header);
        int type = fields.getShort();
        long seconds = fields.getLong();
        int flags = fields.getInt();
        boolean whole = fields.get() != 0;
        byte[] body = new byte[fields.getInt()];
        in.readFully(body);
        read += BinlogEvent.HEADER + body.length;
        return new BinlogEvent(type, seconds, flags, body, whole);
    }

    void close() throws IOException {
        if (file != null) {
            file.close();
        }
        if (leftOver != null) {
            Files.deleteIfExists(leftOver.toPath());
        }
    }

    private RandomAccessFile open() throws IOException {
        if (file == null) {
            File created = Files.createTempFile("observer-binlog", null).toFile();
            file = new RandomAccessFile(created, "rw");
            // Where an open file can be deleted, not even a crash leaves row data behind.
            leftOver = created.delete() ? null : created;
        }
        return file;
    }
}

package dev.observer.internal.mysql.binlog;

import dev.observer.internal.mysql.value.Bytes;
import java.util.Set;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.springframework.util.Assert;

/**
 * One event of the binary log.
 *
 * @param seconds when its statement began, since the epoch
 * @param body without the checksum; only its start if it is not {@code whole}
 * @param whole false if it is too large for the heap, or damaged
 */
@SuppressWarnings("ArrayRecordComponent")
public record BinlogEvent(int type, long seconds, int flags, byte[] body, boolean whole) {

    /** An event is on the heap several times over while it is decoded and stored. */
    public static final long LARGEST = Math.min(Runtime.getRuntime().maxMemory() / 10, 1L << 30);

    static final int HEADER = 19;

    static final int QUERY = 2;
    static final int ROTATE = 4;
    static final int FORMAT = 15;
    static final int XID = 16;
    static final int TABLE_MAP = 19;
    static final int HEARTBEAT = 27;
    static final int GTID = 33;
    static final int ANONYMOUS_GTID = 34;
    static final int PREVIOUS_GTIDS = 35;
    static final int XA_PREPARE = 38;
    static final int PAYLOAD = 40;
    static final int HEARTBEAT_2 = 41;
    static final int TAGGED_GTID = 42;
    static final int MARIADB_GTID = 162;
    static final int COMPRESSED_QUERY = 165;

    private static final int IGNORABLE = 0x80;

    /** The server's stop, values for a statement, a statement's text beside its rows, and bookkeeping of replication. */
    private static final Set<Integer> WITHOUT_CHANGES =
            Set.of(3, 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164);

    public Bytes bytes() {
        return new Bytes(body);
    }

    public boolean isQuery() {
        return type == QUERY || type == COMPRESSED_QUERY;
    }

    public boolean isTableMap() {
        return type == TABLE_MAP;
    }

    /** LOAD DATA, logged as its text. It starts as a query's event does. */
    public boolean isLoad() {
        return type == 18;
    }

    boolean changesNothing() {
        return WITHOUT_CHANGES.contains(type) || (flags & IGNORABLE) != 0;
    }

    /** Unpacks the rest of an event that MariaDB has compressed. */
    static Bytes inflate(Bytes in) {
        long length = in.bigEndian(in.u8() & 7);
        Assert.isTrue(length <= LARGEST && length <= 1100L * in.remaining(), "too large");
        byte[] plain = new byte[(int) length];
        Inflater inflater = new Inflater();
        try {
            inflater.setInput(in.take(in.remaining()));
            Assert.isTrue(inflater.inflate(plain) == length, "cut short");
            return new Bytes(plain);
        } catch (DataFormatException damaged) {
            throw new IllegalArgumentException(damaged);
        } finally {
            inflater.end();
        }
    }
}

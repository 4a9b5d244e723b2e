package dev.observer.internal.mysql.binlog;

import com.github.luben.zstd.ZstdInputStream;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.value.Bytes;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.security.SecureRandom;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The server's events from a place on. It checks that the place still is what it was, and keeps track of it. */
public final class BinlogStream {

    private static final int CANNOT_READ_LOG = 1236;
    private static final int FIRST_OFFSET = 4;

    /** The protocol's offsets have 32 bits, and a file with a huge transaction outgrows them. */
    private static final long LARGEST_OFFSET = 0xffffffffL;

    /** Enough of an event to tell its table. */
    private static final int START = 64;

    private static final int CHECKSUM = 4;

    private final Server server;
    private final BinlogPosition from;
    private final Packets packets;
    private final Gtids gtids;
    private final CRC32 checksum = new CRC32();

    /** Until here, a server that was asked by GTIDs may pass transactions over, so its offsets are no place to go on from. */
    private @Nullable BinlogPosition skippingUntil;

    private @Nullable InputStream payload;
    private @Nullable BinlogEvent gtid;
    private long gtidServer;
    private boolean checksummed;
    private String file;
    private long created;
    private long offset;

    public BinlogStream(BinlogConnection connection, Server server, BinlogPosition from) throws IOException {
        this.server = server;
        this.from = from;
        this.file = from.file();
        // Naming any checksum shows that we know of them. Each file then says which it has.
        connection.query("SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',"
                + " @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000,"
                + " @mariadb_slave_capability = 4");
        // A second reader with the same id would evict this one.
        long id = new SecureRandom().nextInt(1 << 30, Integer.MAX_VALUE);
        this.packets = connection.request(
                from.server().equals(server.identity())
                        ? new DumpBinaryLogCommand(
                                id, file, from.offset() > LARGEST_OFFSET ? FIRST_OFFSET : from.offset())
                        : byGtids(connection, id));
        // Only now are they known to be in this server's form. After a move between MariaDB and MySQL they are not.
        this.gtids = new Gtids(from.gtids(), server.isMariadb());
    }

    /** Where the server's log ends at present, without its GTIDs. */
    public static BinlogPosition end(BinlogConnection connection, Server server) throws IOException {
        List<String> status = status(connection, server);
        return new BinlogPosition(server.identity(), status.get(0), 0, Long.parseLong(status.get(1)), "");
    }

    /** The ids of all that the server has committed. */
    public static String gtids(BinlogConnection connection, Server server) throws IOException {
        return connection
                .query(server.isMariadb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed")
                .get(0)
                .replaceAll("\\s", "");
    }

    /** The file, the offset, {@code binlog_do_db} and {@code binlog_ignore_db}. */
    static List<String> status(BinlogConnection connection, Server server) throws IOException {
        List<String> status = connection.query(server.isMariadb() ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS");
        if (status.isEmpty()) {
            throw new IOException("the server keeps no binary log");
        }
        return status;
    }

    private Command byGtids(BinlogConnection connection, long id) throws IOException {
        if (from.equals(BinlogPosition.NONE)) {
            throw new LostPositionException("the database was restored");
        }
        String set = from.gtids();
        boolean usable = server.isMariadb()
                ? set.matches("[\\d,-]+")
                : set.matches("[\\w,-]+:[\\w,:-]+")
                        && connection
                                .query("SELECT @@gtid_mode = 'ON' AND gtid_subset('" + set
                                        + "', @@global.gtid_executed)")
                                .equals(List.of("1"));
        if (!usable) {
            throw new LostPositionException("the database has moved to another server, where no GTID tells the place");
        }
        skippingUntil = end(connection, server);
        if (!server.isMariadb()) {
            return GtidSet.parse(set).requestForOthers(id);
        }
        connection.query("SET @slave_connect_state = '" + set + "', @slave_gtid_strict_mode = 1");
        return new DumpBinaryLogCommand(id, "", FIRST_OFFSET);
    }

    /** Whether {@link #next} would have something at once. */
    public boolean isReady() throws IOException {
        return payload != null || packets.isReady();
    }

    /** Where to go on after the last event, which must have ended a transaction or begun a file. */
    BinlogPosition position() {
        if (gtid != null) {
            gtids.add(gtid, gtidServer);
            gtid = null;
        }
        if (skippingUntil != null && !skippingUntil.isReachedAt(file, offset)) {
            return from.with(gtids.text());
        }
        return new BinlogPosition(server.identity(), file, created, offset, gtids.text());
    }

    /** Waits for an event. Null after one that only concerns the stream itself, such as the heartbeat of each idle second. */
    public @Nullable BinlogEvent next() throws IOException {
        if (payload != null) {
            return nextOfPayload(payload);
        }
        packets.next();
        int marker = packets.read();
        if (marker != 0) {
            throw refusal(marker);
        }
        byte[] header = packets.readNBytes(BinlogEvent.HEADER);
        int type = header[4] & 0xff;
        if (type == BinlogEvent.HEARTBEAT || type == BinlogEvent.HEARTBEAT_2) {
            packets.readAllBytes();
            return null;
        }
        BinlogEvent event = read(header, packets, checksummed && type != BinlogEvent.FORMAT);
        Bytes fields = new Bytes(header).skip(5);
        long origin = fields.unsigned(4);
        long size = fields.unsigned(4);
        long next = fields.unsigned(4);
        if (type == BinlogEvent.ROTATE) {
            Bytes in = event.bytes();
            offset = in.unsigned(8);
            file = in.utf8(in.remaining());
            return null;
        }
        if (type == BinlogEvent.FORMAT) {
            return beginFile(event, next);
        }
        // MariaDB leaves the offset out within a transaction.
        offset += next == 0 ? size : (int) (next - offset);
        if (skippingUntil == null && file.equals(from.file()) && offset <= from.offset()) {
            return null;
        }
        return take(event, origin);
    }

    private @Nullable BinlogEvent take(BinlogEvent event, long origin) throws IOException {
        if (event.whole()
                && (event.type() == BinlogEvent.GTID
                        || event.type() == BinlogEvent.TAGGED_GTID
                        || event.type() == BinlogEvent.MARIADB_GTID)) {
            gtid = event;
            gtidServer = origin;
        }
        if (event.type() == BinlogEvent.PREVIOUS_GTIDS && event.whole()) {
            gtids.beginFile(event);
        }
        if (event.type() == BinlogEvent.PAYLOAD && event.whole()) {
            payload = unpack(event.bytes());
            return null;
        }
        return event;
    }

    private IOException refusal(int marker) throws IOException {
        if (marker != BinlogConnection.ERROR) {
            return new EOFException("the server has ended the stream");
        }
        IOException error = BinlogConnection.error(packets.readAllBytes());
        return BinlogConnection.errorCode(error) == CANNOT_READ_LOG
                ? new LostPositionException(
                        "the binary log was purged, reset or damaged before it was read (" + error.getMessage() + ")")
                : error;
    }

    /** The event that describes a file comes first, wherever in the file the stream starts. */
    private @Nullable BinlogEvent beginFile(BinlogEvent format, long next) throws LostPositionException {
        checksummed = format.body()[format.body().length - CHECKSUM - 1] != 0;
        created = format.seconds();
        offset = Math.max(offset, next);
        if (skippingUntil != null || !file.equals(from.file())) {
            return format;
        }
        if (from.created() != 0 && from.created() != created) {
            throw new LostPositionException("the binary log was reset");
        }
        return from.created() == 0 && offset >= from.offset() ? format : null;
    }

    private BinlogEvent read(byte[] header, InputStream in, boolean withChecksum) throws IOException {
        Bytes fields = new Bytes(header);
        long seconds = fields.unsigned(4);
        int type = fields.u8();
        long length = fields.skip(4).unsigned(4) - BinlogEvent.HEADER - (withChecksum ? CHECKSUM : 0);
        int flags = fields.skip(4).u16();
        boolean whole = length <= BinlogEvent.LARGEST;
        byte[] body = new byte[whole ? (int) length : START];
        if (in.readNBytes(body, 0, body.length) < body.length) {
            throw new EOFException("an event was cut short");
        }
        in.skipNBytes(length - body.length);
        if (withChecksum) {
            checksum.reset();
            checksum.update(header);
            checksum.update(body);
            whole &= new Bytes(in.readNBytes(CHECKSUM)).unsigned(CHECKSUM) == checksum.getValue();
        }
        return new BinlogEvent(type, seconds, flags, body, whole);
    }

    /** MySQL may compress a transaction's events into one. They follow a list of fields, of which the second is the method. */
    private static InputStream unpack(Bytes in) throws IOException {
        boolean compressed = true;
        for (int field = in.packed(); field != 0; field = in.packed()) {
            Bytes value = in.slice(in.packed());
            compressed = field == 2 ? value.packed() == 0 : compressed;
        }
        InputStream events = new ByteArrayInputStream(in.take(in.remaining()));
        return compressed ? new ZstdInputStream(events) : events;
    }

    private @Nullable BinlogEvent nextOfPayload(InputStream events) throws IOException {
        byte[] header = events.readNBytes(BinlogEvent.HEADER);
        if (header.length == 0) {
            events.close();
            payload = null;
            return null;
        }
        return read(header, events, false);
    }
}

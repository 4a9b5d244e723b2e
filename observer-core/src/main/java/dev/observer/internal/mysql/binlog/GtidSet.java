package dev.observer.internal.mysql.binlog;

import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import dev.observer.internal.mysql.value.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.springframework.util.StringUtils;

/** A set of MySQL's GTIDs. Each has a server's UUID, a number, and perhaps a tag. */
final class GtidSet {

    private static final int DUMP_BY_GTIDS = 0x1e;

    /** In the binary form with tags, the count of sources lies between two bytes that say so. */
    private static final long TAGGED = (1L << 56) | 1;

    /** By UUID and then by tag, which may be empty: the first and last numbers of each run. */
    private final Map<String, Map<String, NavigableMap<Long, Long>>> runs = new TreeMap<>();

    /** From the server's text, such as {@code uuid:1-5:7:tag:1,uuid:3}. */
    static GtidSet parse(String text) {
        GtidSet set = new GtidSet();
        for (String source : StringUtils.tokenizeToStringArray(text.toLowerCase(Locale.ROOT), ",")) {
            String[] parts = source.split(":", -1);
            String tag = "";
            for (int i = 1; i < parts.length; i++) {
                if (Character.isDigit(parts[i].charAt(0))) {
                    String[] ends = parts[i].split("-", -1);
                    set.add(parts[0], tag, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
                } else {
                    tag = parts[i];
                }
            }
        }
        return set;
    }

    /** From the binary form, with which each file of the log begins. */
    static GtidSet read(Bytes in) {
        GtidSet set = new GtidSet();
        long header = in.unsigned(8);
        boolean tagged = header >>> 56 != 0;
        for (long sources = tagged ? (header << 8) >>> 16 : header; sources > 0; sources--) {
            String uuid = uuid(in);
            String tag = tagged ? in.utf8((int) varying(in)) : "";
            for (long left = in.unsigned(8); left > 0; left--) {
                set.add(uuid, tag, in.unsigned(8), in.unsigned(8) - 1);
            }
        }
        return set;
    }

    /** Adds the GTID of the event with which a transaction began. */
    void add(BinlogEvent event) {
        Bytes in = event.bytes();
        if (event.type() == BinlogEvent.GTID) {
            String uuid = uuid(in.skip(1));
            long number = in.unsigned(8);
            add(uuid, "", number, number);
            return;
        }
        // A version, a size and the last field that matters. Then each field follows its id: flags, UUID, number and
        // tag.
        for (int i = 0; i < 6; i++) {
            varying(in);
        }
        byte[] uuid = new byte[16];
        for (int i = 0; i < uuid.length; i++) {
            uuid[i] = (byte) varying(in);
        }
        // The lowest bit is the sign.
        long number = varying(in.skip(1)) >>> 1;
        add(uuid(new Bytes(uuid)), in.utf8((int) varying(in.skip(1))), number, number);
    }

    private void add(String uuid, String tag, long first, long last) {
        NavigableMap<Long, Long> numbers =
                runs.computeIfAbsent(uuid, key -> new TreeMap<>()).computeIfAbsent(tag, key -> new TreeMap<>());
        Map.Entry<Long, Long> before = numbers.floorEntry(first);
        long start = before != null && before.getValue() >= first - 1 ? before.getKey() : first;
        Map<Long, Long> joined = numbers.subMap(start, true, last + 1, true);
        long end = joined.values().stream().reduce(last, Math::max);
        joined.clear();
        numbers.put(start, end);
    }

    private static String uuid(Bytes in) {
        return new UUID(in.bigEndian(8), in.bigEndian(8)).toString();
    }

    /** An integer whose lowest bits count the bytes that follow the first. */
    private static long varying(Bytes in) {
        int length = Integer.numberOfTrailingZeros(~in.rest().u8()) + 1;
        return length > 8 ? in.skip(1).unsigned(8) : in.unsigned(length) >>> length;
    }

    /** The request for all transactions that are not in this set. */
    Command requestForOthers(long readerId) {
        byte[] set = encode();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(DUMP_BY_GTIDS);
        // No flags, and the start of a file without a name.
        write(out, 0, 2);
        write(out, readerId, 4);
        write(out, 0, 4);
        write(out, 4, 8);
        write(out, set.length, 4);
        out.writeBytes(set);
        return out::toByteArray;
    }

    private byte[] encode() {
        boolean tagged =
                runs.values().stream().flatMap(tags -> tags.keySet().stream()).anyMatch(tag -> !tag.isEmpty());
        long sources = runs.values().stream().mapToLong(Map::size).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        write(out, tagged ? TAGGED | (sources << 8) : sources, 8);
        runs.forEach((uuid, tags) -> tags.forEach((tag, numbers) -> {
            out.writeBytes(HexFormat.of().parseHex(uuid.replace("-", "")));
            if (tagged) {
                out.write(tag.length() << 1);
                out.writeBytes(tag.getBytes(StandardCharsets.US_ASCII));
            }
            write(out, numbers.size(), 8);
            numbers.forEach((first, last) -> {
                write(out, first, 8);
                write(out, last + 1, 8);
            });
        }));
        return out.toByteArray();
    }

    private static void write(ByteArrayOutputStream out, long value, int length) {
        for (int i = 0; i < length; i++) {
            out.write((int) (value >>> (8 * i)));
        }
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        runs.forEach((uuid, tags) -> {
            text.append(text.isEmpty() ? "" : ",").append(uuid);
            tags.forEach((tag, numbers) -> {
                text.append(tag.isEmpty() ? "" : ":").append(tag);
                numbers.forEach((first, last) ->
                        text.append(':').append(first).append('-').append(last));
            });
        });
        return text.toString();
    }
}

package dev.observer.internal.mysql.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import dev.observer.internal.mysql.value.Bytes;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The ids of the transactions that have been read, by which a replica that is promoted knows where to go on. */
final class Gtids {

    /** Stands for a set that lacks some of its transactions. */
    static final String INCOMPLETE = "?";

    private final Map<String, String> lastByDomain = new TreeMap<>();
    private @Nullable GtidSet executed;
    private String text;

    Gtids(String stored, boolean mariadb) {
        this.text = stored;
        if (mariadb) {
            StringUtils.commaDelimitedListToSet(stored).forEach(this::add);
        } else if (!stored.equals(INCOMPLETE)) {
            executed = new GtidSet(stored);
        }
    }

    /** Takes note of the event with which a transaction began. */
    void add(BinlogEvent event, long serverId) {
        Bytes in = event.bytes();
        if (event.type() == BinlogEvent.MARIADB_GTID) {
            String number = Long.toUnsignedString(in.unsigned(8));
            add(in.unsigned(4) + "-" + serverId + "-" + number);
            text = String.join(",", lastByDomain.values());
        } else if (event.type() == BinlogEvent.TAGGED_GTID) {
            executed = null;
            text = INCOMPLETE;
        } else if (event.type() == BinlogEvent.GTID && executed != null) {
            executed.add(new UUID(in.skip(1).bigEndian(8), in.bigEndian(8)) + ":" + in.unsigned(8));
            text = executed.toString();
        }
    }

    private void add(String gtid) {
        lastByDomain.put(gtid.substring(0, gtid.indexOf('-')), gtid);
    }

    String text() {
        return text;
    }
}

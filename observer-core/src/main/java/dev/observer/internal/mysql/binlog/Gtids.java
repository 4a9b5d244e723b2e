package dev.observer.internal.mysql.binlog;

import dev.observer.internal.mysql.value.Bytes;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The ids of the transactions that have been read, by which a replica that is promoted knows where to go on. */
final class Gtids {

    /** A stored set that lacks some of its transactions. The next file of the log gives the whole. */
    private static final String INCOMPLETE = "?";

    private final Map<String, String> lastByDomain = new TreeMap<>();
    private @Nullable GtidSet executed;
    private String text;

    Gtids(String stored, boolean mariadb) {
        this.text = stored;
        if (mariadb) {
            StringUtils.commaDelimitedListToSet(stored).forEach(this::add);
        } else if (!stored.equals(INCOMPLETE)) {
            executed = GtidSet.parse(stored);
        }
    }

    /** Takes note of the event with which a transaction began. */
    void add(BinlogEvent event, long serverId) {
        Bytes in = event.bytes();
        if (event.type() == BinlogEvent.MARIADB_GTID) {
            String number = Long.toUnsignedString(in.unsigned(8));
            add(in.unsigned(4) + "-" + serverId + "-" + number);
            text = String.join(",", lastByDomain.values());
        } else if (executed != null) {
            executed.add(event);
            text = executed.toString();
        }
    }

    /** Takes note of the event that lists what came before a file of MySQL's. */
    void beginFile(BinlogEvent previous) {
        if (text.equals(INCOMPLETE)) {
            executed = GtidSet.read(previous.bytes());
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

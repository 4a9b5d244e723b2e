package dev.observer.internal.sqlite.driver;

import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/** Reads {@code data_version} on a connection of its own, so that it moves with every commit to the file. It never waits for a lock. */
public final class DataVersion {

    public static final long UNKNOWN = -1;
    public static final String QUERY = "PRAGMA main.data_version";

    private static final Log LOG = LogFactory.getLog(DataVersion.class);

    /** Settings that would write to the file, wait for it, or share the locks of the application's connections. */
    private static final List<String> LEFT_OUT = List.of(
            "journal_mode",
            "user_version",
            "application_id",
            "default_cache_size",
            "auto_vacuum",
            "busy_timeout",
            "cache",
            "shared_cache");

    private final String url;
    private final Properties properties;
    private @Nullable RawConnection own;
    private boolean wal;
    private boolean warned;

    public DataVersion(RawConnection like) {
        this.url = like.db().getUrl().replaceAll("(?i)(?<=[?&])(" + String.join("|", LEFT_OUT) + ")=[^&]*&?", "");
        this.properties = (Properties) like.db().getConfig().toProperties().clone();
        LEFT_OUT.forEach(properties::remove);
        properties.setProperty("busy_timeout", "0");
    }

    /** {@link #UNKNOWN} while the file is locked against readers. */
    public long read() {
        try {
            if (own == null) {
                own = new RawConnection(org.sqlite.JDBC.createConnection(url, properties));
                wal = own.query("PRAGMA main.journal_mode").get(0).text(0).equals("wal");
            }
            return own.number(QUERY);
        } catch (SQLException failure) {
            if (!RawConnection.isBusy(failure) && !warned) {
                warned = true;
                LOG.warn("Could not look for other programs' writes, and will try again: " + failure.getMessage());
            }
            return UNKNOWN;
        }
    }

    /** Whether a writer is known never to hold up a reader. */
    public boolean isWal() {
        return wal;
    }

    /** The next read makes a new connection, whose versions cannot be compared with this one's. */
    public void close() {
        JdbcUtils.closeConnection(own == null ? null : own.connection());
        own = null;
        wal = false;
    }
}

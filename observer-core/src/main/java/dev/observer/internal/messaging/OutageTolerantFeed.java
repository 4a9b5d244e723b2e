package dev.observer.internal.messaging;

import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.delivery.LiveCalls;
import dev.observer.internal.durable.DatabaseUnavailableException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Has live listeners wait for a latest value while the database cannot be asked for it, since nothing else would offer it
 * again. That holds up little, as no further change can be read meanwhile.
 */
record OutageTolerantFeed(Listener feed, LiveCalls liveCalls) implements Listener {
    private static final Log LOG = LogFactory.getLog(OutageTolerantFeed.class);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    /** Bad data, or a table or a privilege that is missing. Waiting mends none of them. */
    private static final Pattern LASTING = Pattern.compile("(22|3F|42|XX).*");

    private static final int SQLITE_BUSY = 5;

    @Override
    public void on(DatabaseEvent event) {
        for (int attempt = 0; ; attempt++) {
            try {
                feed.on(event);
                return;
            } catch (DatabaseUnavailableException failure) {
                if (!isOutage(failure)
                        || !liveCalls.admitCall()
                        || Thread.currentThread().isInterrupted()) {
                    throw failure;
                }
                if (attempt == 1) {
                    LOG.warn("Live listeners wait for the database, since Observer " + failure.getMessage());
                }
                LockSupport.parkNanos(Math.min(Duration.ofMillis(20L * attempt).toNanos(), LONGEST_PAUSE.toNanos()));
            }
        }
    }

    private static boolean isOutage(DatabaseUnavailableException failure) {
        if (!(failure.getCause() instanceof SQLException cause)) {
            return false;
        }
        // SQLite's driver gives no state, and neither does a pool that has run dry.
        return cause.getSQLState() == null
                ? cause.getErrorCode() == SQLITE_BUSY || cause instanceof SQLTransientException
                : !LASTING.matcher(cause.getSQLState()).matches();
    }

    @Override
    public boolean isCalledWith(RowChange change) {
        return feed.isCalledWith(change);
    }

    @Override
    public String toString() {
        return feed.toString();
    }
}

package dev.observer.internal.postgres.log;

import dev.observer.internal.log.HighWaterMark;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.server.TableLeases;
import java.sql.SQLException;

/**
 * Notices a failover or a point-in-time recovery, by the server's timeline. Either may have lost commits that listeners
 * have received. An instance that ran through it can tell whether it did, by its high-water mark; one that starts cannot.
 */
public final class Timeline {

    private final HighWaterMark seen;
    private final String instance = TableLeases.newOwner();

    public Timeline(HighWaterMark seen) {
        this.seen = seen;
    }

    /** This instance's name in the leases. */
    String instance() {
        return instance;
    }

    public static boolean checkAtStart(Queries queries) throws SQLException {
        return check(queries, "", HighWaterMark.Mark.NONE);
    }

    boolean check(Queries queries) throws SQLException {
        return check(queries, instance, seen.mark());
    }

    private static boolean check(Queries queries, String instance, HighWaterMark.Mark mark) throws SQLException {
        queries.write(
                "SELECT @schema@.check_timeline(?, ?, ?, ?)",
                instance,
                mark.epoch(),
                mark.transaction(),
                mark.fingerprint());
        return true;
    }
}

package dev.observer.internal.postgres.logical;

import dev.observer.internal.postgres.driver.PostgresConnection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Tells a stream whose line is dead from one whose server is busy. Before PostgreSQL 16 the server sends nothing while it
 * decodes the rewrite of a table, and a new stream would only make it begin again.
 */
final class Silence {

    private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(30);

    /** No row if the sender has gone. Its state is hidden where the stream has a login of its own. */
    private static final String IS_BUSY = """
            SELECT coalesce(state = 'active' AND wait_event_type IS DISTINCT FROM 'Client', false)
            FROM pg_replication_slots JOIN pg_stat_activity ON pid = active_pid WHERE active_pid = ?""";

    private final PostgresConnection dedicated;
    private Duration timeout = FIRST_TIMEOUT;
    private long gaveUpAt;

    Silence(PostgresConnection dedicated) {
        this.dedicated = dedicated;
    }

    /** Whether to go on waiting for a sender that has said nothing for so long, with all up to {@code stored} relayed. */
    boolean isBearable(int sender, Duration silent, long stored) throws SQLException {
        // The server ends a sender that no longer hears from us.
        Boolean busy = dedicated.call(queries -> queries.query(IS_BUSY, row -> row.getBoolean(1), sender)).stream()
                .findFirst()
                .orElse(null);
        if (busy == null) {
            return false;
        }
        if (stored != gaveUpAt) {
            timeout = FIRST_TIMEOUT;
        }
        if (busy || silent.compareTo(timeout) < 0) {
            return true;
        }
        // The line may be dead in one direction only. If it is not, some later stream waits long enough.
        gaveUpAt = stored;
        timeout = timeout.multipliedBy(2);
        return false;
    }
}

package dev.observer.internal.postgres.logical;

import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.relay.Barriers;
import java.sql.SQLException;
import java.util.Optional;

/** A message in the WAL that takes no position. It is sent when it is first asked about, and again if its slot is lost. */
final class Barrier implements Barriers.Marker {

    private static final long UNSENT = -1;
    private static final long NEEDLESS = 0;

    private final PostgresConnection dedicated;
    private long lsn = UNSENT;

    Barrier(PostgresConnection dedicated) {
        this.dedicated = dedicated;
    }

    @Override
    public boolean isRelayed() throws SQLException {
        if (lsn == UNSENT) {
            lsn = dedicated.call(queries -> Queries.first(
                    queries.write("SELECT coalesce(@schema@.send_barrier(), -1)", row -> row.getLong(1))));
            return lsn == NEEDLESS;
        }
        Optional<Boolean> relayed = dedicated.call(queries -> queries.one(
                "SELECT @schema@.is_relayed(?)", row -> Optional.ofNullable((Boolean) row.getObject(1)), lsn));
        if (relayed.isEmpty()) {
            lsn = UNSENT;
        }
        return relayed.orElse(false);
    }
}

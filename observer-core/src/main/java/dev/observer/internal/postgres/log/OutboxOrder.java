package dev.observer.internal.postgres.log;

import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.sql.SqlText;
import java.sql.SQLException;

/**
 * Keeps the outbox in order when a dump is restored. A message is numbered by the server's WAL position, and a new server's
 * is lower than the old one's was.
 */
public final class OutboxOrder {
    /** All move by the same distance, so it does no harm if two instances do it at once. */
    private static final String MOVE_BACK = """
            WITH ahead AS MATERIALIZED (
                SELECT max(seq) - (pg_catalog.pg_current_wal_insert_lsn() - '0/0')::bigint AS distance FROM %1$s)
            UPDATE %1$s SET seq = seq - (SELECT distance + 1 FROM ahead) WHERE (SELECT distance > 0 FROM ahead)""";

    private OutboxOrder() {}

    /** Puts the messages that are kept before all that will be published. */
    public static void restore(Queries queries, String prefix) throws SQLException {
        queries.write(MOVE_BACK.formatted(SqlText.quote(prefix, MessageTable.OUTBOX.name(prefix))));
    }
}

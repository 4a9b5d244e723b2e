package dev.observer.internal.postgres.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.server.LeaseSql;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Each write that commits by itself is one round trip, so a broken line leaves no lease locked. */
public final class PostgresLeaseSql implements LeaseSql<Queries> {

    private static final String BRIEFLY = "SET LOCAL lock_timeout = 500; ";
    private static final String LEASE = """
            INSERT INTO %s AS l SELECT unnest(?::text[]), ?, clock_timestamp() + interval '6 seconds'
            ON CONFLICT (name) DO UPDATE SET owner = excluded.owner, until = excluded.until
            WHERE l.owner = excluded.owner OR l.until < clock_timestamp() RETURNING name""";

    private final Timeline timeline;
    private final String lease;

    public PostgresLeaseSql(String prefix, Timeline timeline) {
        this.timeline = timeline;
        this.lease = LEASE.formatted(SqlText.quote(prefix, "lease"));
    }

    @Override
    public List<String> renew(Queries queries, List<String> names) throws SQLException {
        // Who held a lease at a failover says whether commits were lost. That must be noted before the lease moves.
        timeline.check(queries);
        return queries.write(
                BRIEFLY + "SET LOCAL synchronous_commit = off; " + lease,
                row -> row.getString(1),
                names.toArray(String[]::new),
                timeline.instance());
    }

    @Override
    public boolean take(Connection transaction, String name) throws SQLException {
        return !new Fragment(lease, List.of(new String[] {name}, timeline.instance()))
                .query(transaction, row -> true)
                .isEmpty();
    }

    @Override
    public void release(Queries queries, String name) throws SQLException {
        queries.write(BRIEFLY + "DELETE FROM @schema@.lease WHERE name = ? AND owner = ?", name, timeline.instance());
    }

    @Override
    public List<Map.Entry<String, String>> held(Queries queries) throws SQLException {
        return queries.query(
                "SELECT name, owner FROM @schema@.lease WHERE until >= clock_timestamp()",
                row -> Map.entry(row.getString(1), row.getString(2)));
    }
}

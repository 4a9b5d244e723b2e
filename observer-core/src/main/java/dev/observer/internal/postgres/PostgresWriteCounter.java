package dev.observer.internal.postgres;

import dev.observer.internal.dialect.WriteCounter;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the server's own counts, which also hold what earlier transactions of the session have yet to report. */
final class PostgresWriteCounter implements WriteCounter {

    private static final String COUNTS = """
            WITH RECURSIVE tree(place, relid) AS (
                SELECT place, to_regclass(wanted)::oid FROM unnest(?::text[]) WITH ORDINALITY t(wanted, place)
                UNION ALL
                SELECT place, inhrelid FROM tree JOIN pg_inherits ON inhparent = relid
                JOIN pg_class c ON c.oid = inhrelid AND relispartition)
            SELECT sum(pg_stat_get_xact_tuples_deleted(relid)), sum(pg_stat_get_xact_tuples_inserted(relid)),
                   sum(pg_stat_get_xact_tuples_updated(relid))
            FROM tree WHERE current_setting('track_counts')::boolean GROUP BY place ORDER BY place""";

    private final Connection connection;
    private final List<TableName> tables;
    private List<Writes> before = List.of();

    PostgresWriteCounter(Connection connection, List<TableName> tables) {
        this.connection = connection;
        this.tables = tables;
    }

    @Override
    public boolean start() throws SQLException {
        before = counts();
        return before.size() == tables.size();
    }

    @Override
    public Map<TableName, Writes> read() throws SQLException {
        List<Writes> now = counts();
        Map<TableName, Writes> writes = new HashMap<>();
        for (int i = 0; i < tables.size(); i++) {
            Writes was = before.get(i);
            Writes is = now.get(i);
            if (!is.equals(was)) {
                writes.put(
                        tables.get(i),
                        new Writes(
                                is.deleted() - was.deleted(),
                                is.written() - was.written(),
                                is.maybeWritten() - was.maybeWritten()));
            }
        }
        return writes;
    }

    private List<Writes> counts() throws SQLException {
        String[] names = tables.stream()
                .map(table -> SqlText.quote(table.schema(), table.table()))
                .toArray(String[]::new);
        return new Fragment(COUNTS, Fragment.value(names).arguments())
                .query(connection, row -> new Writes(row.getLong(1), row.getLong(2), row.getLong(3)));
    }

    // A savepoint's rows have a later id than their transaction.
    @Override
    public String isWritten(TableName table) {
        return "age(xmin) <= 0";
    }
}

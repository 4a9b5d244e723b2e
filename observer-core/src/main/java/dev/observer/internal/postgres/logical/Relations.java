package dev.observer.internal.postgres.logical;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.log.PackedEntry;
import dev.observer.internal.postgres.value.RowTextParser;
import dev.observer.internal.postgres.value.StoredLayout;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables that one stream has described, and what each was to Observer at a place in the WAL. */
final class Relations {

    private final PostgresConnection dedicated;
    private final Map<Long, Relation> described = new HashMap<>();
    private final Map<Long, Published> known = new HashMap<>();
    private final Set<Long> doubtedLayouts = new HashSet<>();

    /** The last transaction that has added to the table {@code published}, which must be visible before that is read. */
    private long publisher = -1;

    /**
     * What a table's rows belong to between two places.
     *
     * @param root the table itself, or the partitioned one whose part it is
     * @param leaves how many partitions that has
     * @param shape null if another client's DDL has hidden which columns are the key
     * @param doubt why the rows may be misread, after DDL that their layout does not reflect
     */
    record Published(
            long root,
            long layout,
            int leaves,
            long since,
            long until,
            PackedEntry.@Nullable EntryLayout shape,
            @Nullable String doubt) {}

    Relations(PostgresConnection dedicated) {
        this.dedicated = dedicated;
    }

    void describe(Relation relation) {
        described.put(relation.oid(), relation);
        known.remove(relation.oid());
    }

    Relation described(long oid) {
        return requireNonNull(described.get(oid), "a table that the stream has not described");
    }

    void republished(long xid) {
        publisher = xid;
        known.clear();
    }

    /** Null for a table that someone else has put in the publication. */
    @Nullable
    Published at(Relation relation, long lsn, long xid) throws SQLException {
        Published cached = known.get(relation.oid());
        if (cached == null || lsn < cached.since() || lsn >= cached.until()) {
            long[] xids = publisher < 0 ? new long[] {xid} : new long[] {xid, publisher};
            List<Published> found = dedicated.call(queries -> queries.query(
                    "SELECT * FROM @schema@.published_at(?::oid, ?, ?, ?::oid[])",
                    row -> read(row, relation),
                    relation.oid(),
                    lsn,
                    xids,
                    relation.types().stream().mapToLong(Long::longValue).toArray()));
            publisher = -1;
            // Whoever publishes it later waits for its writers, and then empties this cache.
            cached = found.isEmpty() ? new Published(0, 0, 0, 0, Long.MAX_VALUE, null, null) : found.get(0);
            known.put(relation.oid(), cached);
        }
        return cached.root() == 0 ? null : cached;
    }

    /** The doubt of a table's rows, only for the first of them. */
    @Nullable
    String newDoubt(Published table) {
        return table.doubt() != null && doubtedLayouts.add(table.layout()) ? table.doubt() : null;
    }

    private static Published read(ResultSet row, Relation relation) throws SQLException {
        long root = row.getLong("root");
        long layout = row.getLong("layout");
        long until = row.getLong("until");
        List<String> numbers = RowTextParser.strings(row.getString("column_numbers"));
        List<String> names = RowTextParser.strings(row.getString("column_names"));
        LayoutResolver drift = new LayoutResolver(
                relation,
                StoredLayout.parse(row.getString("shape"), RowTextParser.strings(row.getString("key"))),
                root != relation.oid());
        return new Published(
                root,
                layout,
                row.getInt("leaves"),
                row.getLong("since"),
                until == 0 ? Long.MAX_VALUE : until,
                drift.shape(
                        layout,
                        RowTextParser.strings(row.getString("type_names")),
                        IntStream.range(0, names.size())
                                .mapToObj(i -> new StoredLayout.Column(numbers.get(i), names.get(i), ""))
                                .toList()),
                row.getString("doubt"));
    }
}

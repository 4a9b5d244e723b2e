package dev.observer.internal.postgres.log;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.observer.internal.entry.RowTooLargeException;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.value.RowDecoder;
import dev.observer.internal.postgres.value.RowTextParser;
import dev.observer.internal.postgres.value.StoredLayout;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.Snapshots;
import dev.observer.internal.state.TableScan;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads tables as of one moment. Rows are spelt and decoded as the log's are, so that their values are the same. */
final class SnapshotReader {

    /** The server sends a longer row in pieces, so that no fetch is large whatever sizes the rows have. */
    private static final int PIECE_BYTES = 8192;

    private static final int FETCH_PIECES = 500;
    private static final String ROWS = """
            DECLARE snapshot_rows NO SCROLL CURSOR FOR
            SELECT size, short, substring(long FROM generate_series(1, coalesce(octet_length(long), 1), %1$d) FOR %1$d), octet_length(long)
            FROM (SELECT octet_length(spelt) AS size, CASE WHEN octet_length(spelt) <= %1$d THEN spelt END AS short,
                         CASE WHEN octet_length(spelt) BETWEEN %1$d + 1 AND %2$d THEN convert_to(spelt, 'UTF8') END AS long
                  FROM (""".formatted(PIECE_BYTES, PostgresChangeLog.LARGEST_ENTRY);
    /** Under these settings values are spelt as the triggers spell them. */
    static final String SPELLING = """
            SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = 'postgres'; SET LOCAL TimeZone = 'UTC';
            SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex'; SET LOCAL lc_monetary = 'C';\s""";

    /** With stale statistics the planner would sort a whole table for its first rows. */
    private static final String BEGIN = SPELLING
            + "SET LOCAL row_security = off; SET LOCAL enable_sort = off; SET LOCAL jit = off; SELECT pg_current_snapshot()::text";

    private static final Pattern PLANNED_ROWS = Pattern.compile(" rows=(\\d{1,18}) width=\\d+\\)$");

    private final Queries queries;
    private final Selection selection;
    private final Naming naming;

    SnapshotReader(Queries queries, Selection selection, Naming naming) {
        this.queries = queries;
        this.selection = selection;
        this.naming = naming;
    }

    private record Watched(StoredLayout shape, boolean partitioned) {}

    /** The transactions that a snapshot, given as {@code xmin:xmax:open,open}, could see. */
    static LongPredicate seenBy(String snapshot) {
        if (snapshot.isEmpty()) {
            return xid -> false;
        }
        List<Long> numbers =
                Arrays.stream(snapshot.split("[:,]")).map(Long::valueOf).toList();
        Set<Long> open = Set.copyOf(numbers.subList(2, numbers.size()));
        return xid -> xid < numbers.get(1) && !open.contains(xid);
    }

    List<Layout> layouts() throws SQLException {
        return watched().stream().map(table -> decoder(table.shape()).layout()).toList();
    }

    /** Returns the snapshot that it read in. */
    String read(List<TableName> tables, PostgresConnection dedicated, Snapshots.Reader reader) throws SQLException {
        return queries.inSnapshot(connection -> {
            // Before the snapshot is taken: to an older one, a table that was rewritten or truncated looks empty.
            for (TableName table : tables) {
                execute(connection, "LOCK TABLE " + name(table) + " IN ACCESS SHARE MODE");
            }
            String snapshot = queries.one(BEGIN, row -> row.getString(1));
            Map<TableName, Watched> watched = watched().stream()
                    .collect(Collectors.toMap(table -> table.shape().table(), table -> table));
            if (!watched.keySet().equals(Set.copyOf(tables))) {
                throw new SQLException("Tables were created or dropped while a snapshot began");
            }
            for (TableName table : tables) {
                if (!reader.read(new Scan(requireNonNull(watched.get(table)), dedicated))) {
                    break;
                }
            }
            return snapshot;
        });
    }

    private final class Scan implements TableScan {

        private final Watched table;
        private final RowDecoder decoder;
        private final PostgresConnection dedicated;
        private @Nullable PostgresKeyOrder order;

        Scan(Watched table, PostgresConnection dedicated) {
            this.table = table;
            this.decoder = decoder(table.shape());
            this.dedicated = dedicated;
        }

        @Override
        public Layout layout() {
            return decoder.layout();
        }

        @Override
        public @Nullable PostgresKeyOrder order() throws SQLException {
            if (order == null) {
                order = PostgresKeyOrder.of(name(layout().table()), layout().keyColumns(), queries, dedicated);
            }
            return order;
        }

        /** The planner also knows of partitions, and of a table that has never been analysed. */
        @Override
        public long estimateRows() throws SQLException {
            Matcher rows = PLANNED_ROWS.matcher(queries.one("EXPLAIN SELECT" + from(), row -> row.getString(1)));
            return rows.find() ? Long.parseLong(rows.group(1)) : 0;
        }

        @Override
        public void read(Rows rows) throws SQLException {
            read(Fragment.of(naming.system().holdsMessages(layout().table()) ? " ORDER BY seq" : ""), rows);
        }

        @Override
        public void readInOrder(@Nullable List<Object> after, Rows rows) throws SQLException {
            PostgresKeyOrder keys = requireNonNull(order());
            keys.prepare(queries);
            read(keys.rowsAfter(after), rows);
        }

        private void read(Fragment which, Rows rows) throws SQLException {
            // A cursor of the server's, since the driver's fetch size means nothing with preferQueryMode=simple.
            Fragment.of(ROWS, select(), which, " OFFSET 0) whole OFFSET 0) sized")
                    .update(queries.connection());
            try (Statement statement = queries.connection().createStatement()) {
                statement.setFetchSize(0);
                ByteArrayOutputStream pieces = new ByteArrayOutputStream();
                for (int fetched = FETCH_PIECES; fetched == FETCH_PIECES; ) {
                    try (ResultSet results = statement.executeQuery("FETCH " + FETCH_PIECES + " FROM snapshot_rows")) {
                        for (fetched = 0; results.next(); fetched++) {
                            String text = textSoFar(results, pieces, layout().table());
                            if (text != null && !rows.add(decoder.decode(text))) {
                                break;
                            }
                        }
                    }
                }
                statement.execute("CLOSE snapshot_rows");
            }
        }

        /** Columns that the events do not have are not read. */
        private String select() {
            return table.shape().names().stream()
                    .map(column -> layout().columns().contains(column) ? "t." + SqlText.quote(column) : "NULL::text")
                    .collect(joining(", ", "SELECT textin(record_out(ROW(", "))) AS spelt" + from()));
        }

        private String from() {
            return " FROM " + (table.partitioned() ? "" : "ONLY ") + name(layout().table()) + " t";
        }
    }

    /** The row's text, or null while more pieces of it are to come. */
    private static @Nullable String textSoFar(ResultSet result, ByteArrayOutputStream pieces, TableName table)
            throws SQLException {
        if (result.getLong(1) <= PIECE_BYTES) {
            return result.getString(2);
        }
        byte[] piece = result.getBytes(3);
        if (piece == null) {
            throw new RowTooLargeException("a row of " + table + " has " + result.getLong(1)
                    + " bytes as text, and the limit is " + PostgresChangeLog.LARGEST_ENTRY
                    + ", a tenth of the heap. Raise the heap, or add the large column to observer.exclude-columns.");
        }
        pieces.writeBytes(piece);
        if (pieces.size() < result.getInt(4)) {
            return null;
        }
        String text = pieces.toString(StandardCharsets.UTF_8);
        pieces.reset();
        return text;
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private List<Watched> watched() throws SQLException {
        return queries
                .query(
                        "SELECT l.shape::text, l.key::text, c.relkind = 'p' FROM @schema@.watched w JOIN @schema@.layout l ON l.id = w.layout"
                                + " JOIN pg_catalog.pg_class c ON c.oid = w.relation ORDER BY l.shape[1], l.shape[2]",
                        row -> new Watched(
                                StoredLayout.parse(row.getString(1), RowTextParser.strings(row.getString(2))),
                                row.getBoolean(3)))
                .stream()
                .filter(table -> selection.observes(table.shape().table(), naming))
                .toList();
    }

    private RowDecoder decoder(StoredLayout shape) {
        return new RowDecoder(shape, shape.names(), selection, naming);
    }

    private static String name(TableName table) {
        return SqlText.quote(table.schema(), table.table());
    }
}

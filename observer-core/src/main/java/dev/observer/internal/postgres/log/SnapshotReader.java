package dev.observer.internal.postgres.log;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.entry.RowTooLargeException;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.value.RowDecoder;
import dev.observer.internal.postgres.value.RowTextParser;
import dev.observer.internal.postgres.value.StoredLayout;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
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
    private static final String SETTINGS = """
            SELECT set_config('DateStyle', 'ISO, YMD', true), set_config('IntervalStyle', 'postgres', true), set_config('TimeZone', 'UTC', true),
                   set_config('extra_float_digits', '1', true), set_config('bytea_output', 'hex', true), set_config('lc_monetary', 'C', true),
                   set_config('row_security', 'off', true), pg_current_snapshot()::text""";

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
    String read(List<TableName> tables, BiConsumer<Layout, @Nullable Object[]> rows) throws SQLException {
        return queries.inSnapshot(connection -> {
            // Before the snapshot is taken: to an older one, a table that was rewritten or truncated looks empty.
            for (TableName table : tables) {
                execute(connection, "LOCK TABLE " + name(table) + " IN ACCESS SHARE MODE");
            }
            String snapshot = queries.one(SETTINGS, row -> row.getString(8));
            List<Watched> watched = watched();
            if (!watched.stream()
                    .map(table -> table.shape().table())
                    .collect(Collectors.toSet())
                    .equals(Set.copyOf(tables))) {
                throw new SQLException("Tables were created or dropped while a snapshot began");
            }
            for (TableName table : tables) {
                read(
                        watched.stream()
                                .filter(candidate -> candidate.shape().table().equals(table))
                                .findFirst()
                                .orElseThrow(),
                        connection,
                        rows);
            }
            return snapshot;
        });
    }

    private void read(Watched table, Connection connection, BiConsumer<Layout, @Nullable Object[]> rows)
            throws SQLException {
        RowDecoder decoder = decoder(table.shape());
        execute(connection, ROWS + select(table, decoder.layout()) + " OFFSET 0) whole OFFSET 0) sized");
        // A cursor of the server's, since the driver's fetch size means nothing with preferQueryMode=simple.
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(0);
            ByteArrayOutputStream pieces = new ByteArrayOutputStream();
            for (int fetched = FETCH_PIECES; fetched == FETCH_PIECES; ) {
                try (ResultSet results = statement.executeQuery("FETCH " + FETCH_PIECES + " FROM snapshot_rows")) {
                    for (fetched = 0; results.next(); fetched++) {
                        String text = textSoFar(results, pieces, table.shape().table());
                        if (text != null) {
                            rows.accept(decoder.layout(), decoder.decode(text));
                        }
                    }
                }
            }
        }
        execute(connection, "CLOSE snapshot_rows");
    }

    /** Columns that the events do not have are not read. Messages are sent in their order. */
    private String select(Watched table, Layout layout) {
        TableName name = table.shape().table();
        return table.shape().names().stream()
                .map(column -> layout.columns().contains(column) ? SqlText.quote(column) : "NULL::text")
                .collect(joining(
                        ", ",
                        "SELECT textin(record_out(ROW(",
                        "))) AS spelt FROM " + (table.partitioned() ? "" : "ONLY ") + name(name)
                                + (naming.system().holdsMessages(name) ? " ORDER BY seq" : "")));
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

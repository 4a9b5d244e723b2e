package dev.observer.internal.postgres.log;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.value.RowDecoder;
import dev.observer.internal.postgres.value.RowTextParser;
import dev.observer.internal.postgres.value.StoredLayout;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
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

    private static final int FETCH_ROWS = 500;
    private static final int FETCH_MESSAGES = 5;
    private static final int FETCH_CHARACTERS = 2 << 20;
    private static final String SETTINGS = """
            SELECT set_config('DateStyle', 'ISO, YMD', true), set_config('IntervalStyle', 'postgres', true), set_config('TimeZone', 'UTC', true),
                   set_config('extra_float_digits', '1', true), set_config('bytea_output', 'hex', true), set_config('lc_monetary', 'C', true),
                   set_config('row_security', 'off', true), set_config('statement_timeout', '0', true), pg_current_snapshot()::text""";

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
        Connection connection = queries.connection();
        return DataSources.inTransaction(connection, () -> {
            // Before the snapshot is taken: to an older one, a table that was rewritten or truncated looks empty.
            queries.query(
                    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
                            + tables.stream()
                                    .map(table -> "; LOCK TABLE " + name(table) + " IN ACCESS SHARE MODE")
                                    .collect(joining()),
                    row -> true);
            String snapshot = queries.one(SETTINGS, row -> row.getString(9));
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
        try (Statement statement = connection.createStatement()) {
            // Messages are sent in their order, and may each be large.
            boolean messages = naming.system().holdsMessages(table.shape().table());
            statement.setFetchSize(1);
            ResultSet results = statement.executeQuery(table.shape().names().stream()
                    .map(SqlText::quote)
                    .collect(joining(
                            ", ",
                            "SELECT textin(record_out(ROW(",
                            "))) FROM " + (table.partitioned() ? "" : "ONLY ")
                                    + name(table.shape().table()) + (messages ? " ORDER BY seq" : ""))));
            int longest = 1;
            while (results.next()) {
                String text = results.getString(1);
                longest = Math.max(longest, text.length());
                results.setFetchSize(
                        Math.max(1, Math.min(messages ? FETCH_MESSAGES : FETCH_ROWS, FETCH_CHARACTERS / longest)));
                rows.accept(decoder.layout(), decoder.decode(text));
            }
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

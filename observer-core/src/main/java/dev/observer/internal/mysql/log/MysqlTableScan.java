package dev.observer.internal.mysql.log;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.catalog.CatalogTable;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.value.QueriedType;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.state.Keys;
import dev.observer.internal.state.TableScan;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Reads one table on a connection that holds a read view. */
final class MysqlTableScan implements TableScan {

    private static final int FIRST_PAGE_ROWS = 32;
    private static final int MOST_PAGE_ROWS = 8192;

    private final CatalogTable stored;
    private final Layout layout;
    private final boolean holdsMessages;
    private final Connection reading;
    private final int streamingFetchSize;
    private final MysqlConnection shared;
    private @Nullable MysqlKeyOrder order;

    MysqlTableScan(
            CatalogTable stored,
            Layout layout,
            boolean holdsMessages,
            Connection reading,
            int streamingFetchSize,
            MysqlConnection shared) {
        this.stored = stored;
        this.layout = layout;
        this.holdsMessages = holdsMessages;
        this.reading = reading;
        this.streamingFetchSize = streamingFetchSize;
        this.shared = shared;
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public @Nullable MysqlKeyOrder order() throws SQLException {
        if (order == null && !layout.key().isEmpty()) {
            order = MysqlKeyOrder.of(stored, reading, shared);
        }
        return order;
    }

    /** The optimizer's, since MySQL keeps that of information_schema for a day. */
    @Override
    public long estimateRows() throws SQLException {
        return Fragment.of("EXPLAIN FORMAT = TRADITIONAL SELECT 1 FROM ", MysqlSyntax.quote(stored.name()))
                .query(reading, row -> row.getLong("rows"))
                .get(0);
    }

    @Override
    public void read(Rows rows) throws SQLException {
        read(Fragment.of(holdsMessages && layout.columns().contains("seq") ? " ORDER BY seq" : ""), rows);
    }

    /** In growing pages, since a driver reads a result to its end even when that is no longer wanted. */
    @Override
    public void readInOrder(@Nullable List<Object> after, Rows rows) throws SQLException {
        List<Object> last = after;
        for (int limit = FIRST_PAGE_ROWS; ; limit = Math.min(MOST_PAGE_ROWS, 2 * limit)) {
            Page page = read(Fragment.of(requireNonNull(order()).rowsAfter(last), " LIMIT " + limit), rows);
            if (page.last() == null || page.rows() < limit) {
                return;
            }
            last = page.last();
        }
    }

    /** {@code last} is the last row's key, or null if there was none or no more are wanted. */
    private record Page(long rows, @Nullable List<Object> last) {}

    private Page read(Fragment which, Rows rows) throws SQLException {
        List<QueriedType.Reader> readers = new ArrayList<>();
        StringJoiner select = new StringJoiner(", ", "SELECT ", " FROM ").setEmptyValue("SELECT 1 FROM ");
        for (String column : layout.columns()) {
            QueriedType type = requireNonNull(stored.columns().get(column));
            readers.add(type.reader());
            select.add(type.select(MysqlSyntax.quote(column)));
        }
        Fragment query = Fragment.of(select, MysqlSyntax.quote(stored.name()), which);
        try (PreparedStatement statement = reading.prepareStatement(query.text())) {
            query.bind(statement);
            statement.setFetchSize(streamingFetchSize);
            try (ResultSet results = statement.executeQuery()) {
                long count = 0;
                @Nullable Object[] values = null;
                while (results.next()) {
                    values = new Object[readers.size()];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = readers.get(i).read(results, i + 1);
                    }
                    count++;
                    if (!rows.add(values)) {
                        return new Page(count, null);
                    }
                }
                return new Page(count, values == null ? null : Keys.of(layout, values));
            }
        }
    }
}

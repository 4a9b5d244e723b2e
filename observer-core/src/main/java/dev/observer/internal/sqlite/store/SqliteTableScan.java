package dev.observer.internal.sqlite.store;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.RowTooLargeException;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RowSize;
import dev.observer.internal.sqlite.session.Sessions;
import dev.observer.internal.state.RowOverlay;
import dev.observer.internal.state.TableScan;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sqlite.core.Codes;

/**
 * Reads one table in the caller's transaction.
 *
 * @param staged takes out the changes that are not yet in the log
 */
record SqliteTableScan(Layout layout, RawConnection sql, Sessions sessions, RowOverlay staged) implements TableScan {

    private static final long SAMPLE_ROWS = 100_000;

    @Override
    public @Nullable SqliteKeyOrder order() throws SQLException {
        return SqliteKeyOrder.of(layout, sql, sessions);
    }

    /** SQLite keeps no count. The first rows tell how densely the rowids lie. */
    @Override
    public long estimateRows() throws SQLException {
        long counted = countUpTo(SAMPLE_ROWS);
        if (counted < SAMPLE_ROWS) {
            return counted;
        }
        try {
            String rowid = "(SELECT CAST(_rowid_ AS REAL) FROM " + table() + " ORDER BY _rowid_ ";
            String first = rowid + "LIMIT 1)";
            String last = rowid + "DESC LIMIT 1)";
            String sampled = rowid + "LIMIT 1 OFFSET " + (SAMPLE_ROWS - 1) + ")";
            return sql.query("SELECT CAST(" + SAMPLE_ROWS + " * (" + last + " - " + first + " + 1) / (" + sampled
                            + " - " + first + " + 1) AS INTEGER)")
                    .get(0)
                    .number(0);
        } catch (SQLException failure) {
            // This code says that the table has no rowid.
            if (failure.getErrorCode() != Codes.SQLITE_ERROR) {
                throw failure;
            }
            return countUpTo(10 * SAMPLE_ROWS);
        }
    }

    private long countUpTo(long most) throws SQLException {
        return sql.query("SELECT count(*) FROM (SELECT 1 FROM " + table() + " LIMIT " + most + ")")
                .get(0)
                .number(0);
    }

    @Override
    public void read(Rows rows) throws SQLException {
        staged.apply(found -> read(Fragment.of(""), found), rows);
    }

    @Override
    public void readInOrder(@Nullable List<Object> after, Rows rows) throws SQLException {
        SqliteKeyOrder order = requireNonNull(order());
        staged.applyInOrder(found -> read(order.rowsAfter(after), found), order.on(sql), after, null, rows);
    }

    private void read(Fragment which, Rows rows) throws SQLException {
        List<String> columns = layout.columns().stream().map(SqlText::quote).toList();
        String select = "SELECT " + RowSize.of(columns) + (columns.isEmpty() ? "" : ", " + String.join(", ", columns));
        sql.readWhile(Fragment.of(select, " FROM ", table(), which), statement -> {
            if (sql.db().column_long(statement, 0) > RowSize.LIMIT) {
                throw new RowTooLargeException(
                        "a row of " + layout.table() + " is larger than " + RowSize.describeLimit() + ".");
            }
            @Nullable Object[] values = new Object[columns.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = sql.value(statement, i + 1);
            }
            return rows.add(values);
        });
    }

    private String table() {
        return SqlText.quote(layout.table().schema(), layout.table().table());
    }
}

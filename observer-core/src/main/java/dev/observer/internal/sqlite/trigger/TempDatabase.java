package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.sqlite.driver.PageCursor;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RowSize;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The pages and the journal of one connection's TEMP database. */
final class TempDatabase {

    /** Copying this many bytes takes about as long as reading one row by a query. */
    private static final int BYTES_WORTH_A_ROW = 2048;

    private final RawConnection sql;

    TempDatabase(RawConnection sql) {
        this.sql = sql;
    }

    /** A cursor over a table's last rows. Null if the database is too large to copy for so few, or for the heap. */
    @Nullable
    PageCursor lastRows(String table, int columns, long afterRowId, long rows) throws SQLException {
        long bytes = pragma("page_count").number(0) * pragma("page_size").number(0);
        if (bytes > Math.min(rows * BYTES_WORTH_A_ROW, RowSize.LIMIT)) {
            return null;
        }
        int[] root = {0};
        sql.read(
                "SELECT rootpage FROM sqlite_temp_master WHERE type = 'table' AND name = ?",
                statement -> root[0] = sql.db().column_int(statement, 0),
                table);
        try {
            byte[] pages = sql.db().serialize("temp");
            return pages == null ? null : new PageCursor(pages, root[0], columns, afterRowId);
        } catch (SQLException | OutOfMemoryError | NoSuchMethodError noCopy) {
            // A query needs next to no memory, and works with older drivers.
            return null;
        }
    }

    /**
     * SQLite keeps the journal in memory until a transaction makes it outgrow 64 kB, and from then on in a file, which costs
     * every write five system calls. Passing through another mode closes that file. SQLite ignores this once the open
     * transaction has written to the TEMP database.
     */
    void closeJournalFile() throws SQLException {
        String mode = pragma("journal_mode").text(0);
        Cleanup.run(() -> pragma("journal_mode = MEMORY"), () -> pragma("journal_mode = " + mode));
    }

    private RawConnection.Values pragma(String text) throws SQLException {
        return sql.query("PRAGMA temp." + text).get(0);
    }
}

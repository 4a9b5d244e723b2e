package dev.observer.internal.postgres.logical;

import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.log.PackedCodec;
import dev.observer.internal.postgres.log.PackedEntry;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * What triggers have logged in one transaction, from its first note on and in the order in which the rows were written. The
 * stream has these entries in the order of their logging, and sorting them here would take memory without bound.
 */
final class SortedEntries {

    private final PostgresConnection dedicated;
    private final long xid;
    private final Deque<PackedEntry> page = new ArrayDeque<>();
    private long after;
    private boolean firstPage = true;
    private boolean exhausted;

    SortedEntries(PostgresConnection dedicated, long xid, long firstNote) {
        this.dedicated = dedicated;
        this.xid = xid;
        this.after = firstNote;
    }

    /** The next one, with this place and time. Null if the log no longer has the transaction, which is then not stored again. */
    @Nullable
    PackedEntry next(long seq, long micros) throws SQLException {
        if (page.isEmpty() && !exhausted) {
            page.addAll(dedicated.call(queries -> queries.query(
                    "SELECT * FROM @schema@.read_sorted(?, ?, ?, ?)",
                    SortedEntries::read,
                    xid,
                    after,
                    firstPage,
                    SlotElection.LARGEST_MESSAGE)));
            firstPage = false;
            exhausted = page.isEmpty();
        }
        PackedEntry entry = page.poll();
        if (entry == null) {
            return null;
        }
        after = entry.seq();
        return new PackedEntry(
                seq, micros, entry.kind(), entry.shape(), false, entry.before(), entry.after(), entry.context());
    }

    private static PackedEntry read(ResultSet row) throws SQLException {
        return new PackedEntry(
                row.getLong("seq"),
                0,
                row.getString("kind").charAt(0),
                new PackedEntry.EntryLayout(
                        row.getLong("layout"), row.getString("shape"), row.getString("column_order")),
                false,
                PackedCodec.utf8(row.getString("old")),
                PackedCodec.utf8(row.getString("new")),
                row.getString("context"));
    }
}

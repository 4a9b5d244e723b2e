package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.PageCursor;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** One connection's log, a TEMP table of {@link ChangeRows}. */
public final class TempLog {
    /** A row that only counts our triggers' other writes. */
    private static final int TALLY = -1;

    private static final String INEXACT =
            "a trigger raised FAIL, or wrote to a row, while that row's change was under way";

    private static final int ROWS_WORTH_PURGING = 200;

    /** Well within SQLite's cache, beyond which the log would be written to a file. */
    private static final int BYTES_WORTH_PURGING = 1 << 19;

    /** Only a log that goes on after so many rows is measured, so that small transactions pay nothing for that. */
    private static final int ROWS_BEFORE_PAGES = 50;

    private final RawConnection sql;
    private final TempDatabase database;
    private final Names names;
    private final LayoutIds layouts;
    private final String table;
    private final Map<Integer, String> selects = new HashMap<>();
    private final String selectEnd;
    private final String echoOne;

    /** The most slots that a change has needed in the last reading. The next starts with as many. */
    private int slots = 1;
    /** Rows up to here have been read. Deleting them at once would change what {@code changes()} returns. */
    private long read;

    private long purged;
    private long bytesSincePurge;
    private boolean justPurged;
    private boolean lost;

    public TempLog(RawConnection sql, Names names, LayoutIds layouts) {
        this.sql = sql;
        this.database = new TempDatabase(sql);
        this.names = names;
        this.layouts = layouts;
        this.table = "temp." + names.log();
        this.echoOne = "REPLACE INTO temp." + names.echo() + " VALUES (?, 1)";
        this.selectEnd = "SELECT max(rowid) FROM " + table;
    }

    /** A trigger statement that notes how many rows the one before it wrote, for {@link #writesSince}. */
    static String tally(Names names) {
        return "INSERT INTO " + names.log() + "(tag,rid) SELECT " + TALLY + ",changes() WHERE changes() > 0;";
    }

    /** A trigger statement that notes one write of a stored trigger's. */
    static String tallyOne(Names names) {
        return "INSERT INTO " + names.log() + "(tag,rid) VALUES(" + TALLY + ",1);";
    }

    void create() throws SQLException {
        sql.run("CREATE TABLE IF NOT EXISTS " + table + "(" + ChangeRows.COLUMNS + ")");
        sql.run("CREATE TABLE IF NOT EXISTS temp." + names.echo() + "(id INTEGER PRIMARY KEY,one INTEGER UNIQUE)");
        read = end();
        purged = 0;
        lost = false;
    }

    public long end() throws SQLException {
        return sql.number(selectEnd);
    }

    /** How many rows our triggers have written since the log ended at {@code mark}. */
    public long writesSince(long mark) throws SQLException {
        long[] writes = {0};
        sql.read(
                "SELECT count(*) + total(CASE tag WHEN " + TALLY + " THEN rid END) FROM " + table + " WHERE rowid > ?",
                statement -> writes[0] = sql.db().column_long(statement, 0),
                mark);
        return writes[0];
    }

    /** The unread rows have been reported as missed, and must not be delivered later. */
    public void giveUpUnread() {
        lost = true;
    }

    /** Before a transaction's first write. */
    public void skipGivenUp() throws SQLException {
        if (lost) {
            read = end();
            lost = false;
        }
    }

    /**
     * Before a transaction's first write, deletes what has been read. It overwrites {@code changes()}. If it fails, the
     * log cannot be trusted for the rest of the transaction.
     */
    public void purge() throws SQLException {
        if (isWorthPurging() && end() == read) {
            long rowId = sql.number("SELECT last_insert_rowid()");
            lost = true;
            // Without a WHERE clause SQLite frees whole pages. The new row keeps rowids rising.
            sql.write("DELETE FROM " + table);
            sql.write("INSERT INTO " + table + "(rowid,tag,rid) VALUES(?," + TALLY + ",0)", read);
            lost = false;
            echo(1, rowId);
            purged = read;
            bytesSincePurge = 0;
            justPurged = true;
        } else if (justPurged) {
            justPurged = false;
            database.closeJournalFile();
        }
    }

    /**
     * The same before a transaction has begun. Within one, SQLite has to journal each page that is freed and then used
     * again, which a large write does to all of them.
     */
    public void purgeAhead() throws SQLException {
        if (isWorthPurging() && !sql.inTransaction()) {
            sql.transaction("BEGIN", () -> {
                purge();
                return true;
            });
        }
    }

    private boolean isWorthPurging() {
        return read - purged >= ROWS_WORTH_PURGING || bytesSincePurge >= BYTES_WORTH_PURGING;
    }

    /** What the work drains stays unread. */
    public void keepingPosition(SqlCall<?> work) throws SQLException {
        long position = read;
        try {
            work.call();
        } finally {
            read = position;
        }
    }

    /** After writes of ours, makes {@code changes()} and {@code last_insert_rowid()} return these values again. */
    public void echo(long changes, long rowId) throws SQLException {
        if (changes == 1) {
            sql.write(echoOne, rowId);
            return;
        }
        String echo = "temp." + names.echo();
        sql.write(
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) REPLACE INTO " + echo
                        + " SELECT ?, 1 FROM n",
                changes,
                rowId);
        if (changes == 0) {
            sql.write("DELETE FROM " + echo + " WHERE 0");
        }
    }

    /** What belongs between the changes. */
    public interface Interludes {
        /** Whether anything is due before the change that starts at this rowid. */
        boolean areDueBefore(long rowId);

        void writeBefore(long rowId);
    }

    /** Hands the unread changes to the collector. */
    public void drain(EntryCollector collector, Interludes interludes, ContextMarks contexts) throws SQLException {
        new Drain(collector, interludes, contexts).run();
    }

    /** One reading of the log. */
    private final class Drain {

        private final EntryCollector collector;
        private final Interludes interludes;
        private final ContextMarks contexts;
        private final WriteOrder order;
        private boolean ended;

        Drain(EntryCollector collector, Interludes interludes, ContextMarks contexts) {
            this.collector = collector;
            this.interludes = interludes;
            this.contexts = contexts;
            this.order = new WriteOrder(sql, collector, change -> {});
        }

        void run() throws SQLException {
            byQuery(read + ROWS_BEFORE_PAGES);
            if (!ended) {
                byPages();
                byQuery(Long.MAX_VALUE);
            }
            collector.gap(order.finish(), INEXACT);
        }

        private void byQuery(long until) throws SQLException {
            while (!ended && read < until) {
                int selected = slots;
                ended = true;
                sql.read(
                        selects.computeIfAbsent(
                                selected,
                                count ->
                                        "SELECT " + ChangeRows.selected(count) + " FROM " + table + " WHERE rowid > ?"),
                        statement -> ended = take(new ChangeRows(sql, statement, selected), selected, until),
                        read);
            }
        }

        private void byPages() throws SQLException {
            long rows = end() - read;
            PageCursor cursor = rows < ROWS_BEFORE_PAGES
                    ? null
                    : database.lastRows(names.log(), ChangeRows.COLUMN_COUNT, read, rows);
            try {
                ended = cursor != null
                        && cursor.next()
                        && take(new ChangeRows(cursor), ChangeRows.WIDTH, Long.MAX_VALUE);
            } catch (PageCursor.UnsureException unsure) {
                ended = false;
            }
        }

        /** False if it stops early: once past the given rowid, or before a change that needs more slots than are selected. */
        private boolean take(ChangeRows rows, int selected, long until) throws SQLException {
            long first = read + 1;
            slots = 1;
            do {
                int tag = rows.tag();
                if (tag != TALLY) {
                    Layout layout = layouts.layout(ChangeRows.layoutOf(tag));
                    slots = Math.max(slots, ChangeRows.slotsOf(tag, layout));
                    if (slots > selected || read >= until) {
                        return false;
                    }
                    take(rows, tag, layout);
                }
                read = first + rows.passed();
            } while (rows.next());
            return true;
        }

        private void take(ChangeRows rows, int tag, Layout layout) throws SQLException {
            long rowId = read + 1;
            if (interludes.areDueBefore(rowId)) {
                collector.gap(order.finish(), INEXACT);
                interludes.writeBefore(rowId);
            }
            LoggedChange change = rows.read(tag, layout, contexts.of(rowId));
            bytesSincePurge += change.size();
            order.add(change);
        }
    }
}

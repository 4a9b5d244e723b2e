package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.change.EntryCollector;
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

    private final RawConnection sql;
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
    private boolean lost;

    public TempLog(RawConnection sql, Names names, LayoutIds layouts) {
        this.sql = sql;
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

    /** Deletes what has been read, but for the last row, which keeps rowids rising. It overwrites {@code changes()}. */
    public void purge() throws SQLException {
        if (read - purged >= ROWS_WORTH_PURGING) {
            sql.run("DELETE FROM " + table + " WHERE rowid < " + read);
            purged = read;
        }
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
        WriteOrder order = new WriteOrder(sql, collector, change -> {});
        int selected;
        do {
            selected = slots;
            drainUpTo(selected, collector, order, interludes, contexts);
        } while (slots > selected);
        collector.gap(order.finish(), INEXACT);
    }

    /** Stops before the first change that needs more slots than are selected. */
    private void drainUpTo(
            int selected, EntryCollector collector, WriteOrder order, Interludes interludes, ContextMarks contexts)
            throws SQLException {
        sql.read(
                selects.computeIfAbsent(
                        selected,
                        count -> "SELECT " + ChangeRows.selected(count) + " FROM " + table + " WHERE rowid > ?"),
                statement -> {
                    long first = read + 1;
                    ChangeRows rows = new ChangeRows(sql, statement, selected);
                    slots = 1;
                    do {
                        int tag = rows.tag();
                        if (tag != TALLY) {
                            Layout layout = layouts.layout(ChangeRows.layoutOf(tag));
                            slots = Math.max(slots, ChangeRows.slotsOf(tag, layout));
                            if (slots > selected) {
                                return;
                            }
                            read = first + rows.passed();
                            if (interludes.areDueBefore(read)) {
                                collector.gap(order.finish(), INEXACT);
                                interludes.writeBefore(read);
                            }
                            order.add(rows.read(tag, layout, contexts.of(read)));
                        }
                        read = first + rows.passed();
                    } while (rows.next());
                },
                read);
    }
}

package dev.observer.internal.sqlite.trigger;

import static java.util.stream.Collectors.joining;

import dev.observer.Operation;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One connection's log. A change takes as many rows as its values need, so one narrow table serves tables of any
 * width. The first row's tag holds the layout and the operation.
 */
@SuppressWarnings("EnumOrdinal")
public final class TempLog {

    private static final int WIDTH = 20;
    private static final int FIRST_VALUE = 3;

    private static final int CONTINUED = 0;
    /** A row that only counts our triggers' other writes. */
    private static final int TALLY = -1;

    private static final Operation[] OPERATIONS = Operation.values();
    private static final double JULIAN_EPOCH = 2_440_587.5;
    private static final int ROWS_WORTH_PURGING = 200;

    private final RawConnection sql;
    private final Names names;
    private final LayoutIds layouts;
    private final String table;
    private final String select;
    private final String selectEnd;
    /** Rows up to here have been read. Deleting them at once would change what {@code changes()} returns. */
    private long read;

    private long purged;
    private boolean lost;

    public TempLog(RawConnection sql, Names names, LayoutIds layouts) {
        this.sql = sql;
        this.names = names;
        this.layouts = layouts;
        this.table = "temp." + names.log();
        this.select = "SELECT * FROM " + table + " WHERE rowid > ?";
        this.selectEnd = "SELECT max(rowid) FROM " + table;
    }

    /** A trigger statement that logs one change, or one for each row of {@code from} that passes {@code where}. */
    static String insert(
            Names names,
            int layout,
            Operation operation,
            String rowId,
            List<String> values,
            String from,
            String where) {
        int tag = layout * OPERATIONS.length + operation.ordinal();
        int parts = Math.max(1, (values.size() + WIDTH - 1) / WIDTH);
        if (parts == 1 || from.isEmpty()) {
            return IntStream.range(0, parts)
                    .mapToObj(part -> insert(
                            names,
                            String.valueOf(part == 0 ? tag : CONTINUED),
                            rowId,
                            values.subList(part * WIDTH, Math.min(values.size(), (part + 1) * WIDTH)),
                            from,
                            where))
                    .collect(joining());
        }
        List<String> chosen = IntStream.range(0, WIDTH)
                .mapToObj(slot -> IntStream.iterate(slot, i -> i < values.size(), i -> i + WIDTH)
                        .mapToObj(i -> " WHEN " + i / WIDTH + " THEN " + values.get(i))
                        .collect(joining("", "CASE part.column1", " END")))
                .toList();
        String numbers =
                IntStream.range(0, parts).mapToObj(part -> "(" + part + ")").collect(joining(","));
        return insert(
                names,
                "CASE part.column1 WHEN 0 THEN " + tag + " ELSE " + CONTINUED + " END",
                rowId,
                chosen,
                from + " CROSS JOIN (VALUES " + numbers + ") part",
                where);
    }

    private static String insert(
            Names names, String tag, String rowId, List<String> values, String from, String where) {
        String columns =
                IntStream.range(0, values.size()).mapToObj(i -> ",v" + i).collect(joining());
        String row = tag + ",julianday()," + rowId
                + values.stream().map(value -> "," + value).collect(joining());
        return "INSERT INTO " + names.log() + "(tag,at,rid" + columns + ") "
                + (from.isEmpty() ? "VALUES(" + row + ")" : "SELECT " + row + " FROM " + from + " WHERE " + where)
                + ";";
    }

    /** A trigger statement that notes how many rows the one before it wrote, for {@link #writesSince}. */
    static String tally(Names names) {
        return "INSERT INTO " + names.log() + "(tag,rid) SELECT " + TALLY + ",changes() WHERE changes() > 0;";
    }

    void create() throws SQLException {
        // BLOB converts nothing, as no type would; but tools that list columns stumble over a missing type.
        sql.run("CREATE TABLE IF NOT EXISTS " + table + "(tag INTEGER,at REAL,rid INTEGER"
                + IntStream.range(0, WIDTH).mapToObj(i -> ",v" + i + " BLOB").collect(joining()) + ")");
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
    public void keepingPlace(SqlCall<?> work) throws SQLException {
        long place = read;
        try {
            work.call();
        } finally {
            read = place;
        }
    }

    /** After writes of ours, makes {@code changes()} and {@code last_insert_rowid()} return these values again. */
    public void echo(long changes, long rowId) throws SQLException {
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

    /** Hands the unread changes to the collector. Before each, {@code reached} gets the rowid that it starts at. */
    public void drain(EntryCollector collector, LongConsumer reached, ContextMarks contexts) throws SQLException {
        sql.read(
                select,
                statement -> {
                    do {
                        read++;
                        int tag = (int) sql.db().column_long(statement, 0);
                        if (tag != TALLY) {
                            reached.accept(read);
                            readChange(
                                    statement,
                                    layouts.layout(tag / OPERATIONS.length),
                                    OPERATIONS[tag % OPERATIONS.length],
                                    contexts.of(read),
                                    collector);
                        }
                    } while (sql.step(statement));
                },
                read);
    }

    private void readChange(
            long statement, Layout layout, Operation operation, Map<String, String> context, EntryCollector collector)
            throws SQLException {
        Instant at =
                Instant.ofEpochMilli(Math.round((sql.db().column_double(statement, 1) - JULIAN_EPOCH) * 86_400_000));
        Long rowId = (Long) sql.value(statement, 2);
        int width = layout.columns().size();
        @Nullable Object[] before = operation == Operation.INSERT ? null : readValues(statement, 0, width);
        @Nullable
        Object[] after =
                operation == Operation.DELETE ? null : readValues(statement, before == null ? 0 : width, width);
        collector.add(new Entry.Change(collector.nextOrdinal(), at, layout, operation, before, after, rowId, context));
    }

    private @Nullable Object[] readValues(long statement, int offset, int count) throws SQLException {
        @Nullable Object[] values = new Object[count];
        for (int i = 0; i < count; i++) {
            int slot = (offset + i) % WIDTH;
            if (slot == 0 && offset + i > 0) {
                if (!sql.step(statement)) {
                    throw new SQLException("The log ends within a change");
                }
                read++;
            }
            values[i] = sql.value(statement, FIRST_VALUE + slot);
        }
        return values;
    }
}

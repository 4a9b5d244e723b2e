package dev.observer.internal.sqlite.trigger;

import dev.observer.Operation;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RowCursor;
import dev.observer.internal.sqlite.driver.RowSize;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that triggers write for a change. A change takes as many rows as its values need, so one narrow table serves
 * tables of any width. The first row's tag holds the layout, the operation, and flags for {@link WriteOrder}.
 */
@SuppressWarnings("EnumOrdinal")
final class ChangeRows {

    /** The values in one row. */
    static final int WIDTH = 20;

    /** Logged before the write, which may not come about. */
    static final int BEGINS = 1 << 26;
    /** Was also logged when it began. */
    static final int ENDS = 1 << 27;
    /** The table no longer held what the trigger was given. */
    static final int OUTDATED = 1 << 28;
    /** Some row had the key that the update is to set. */
    static final int NEW_KEY_TAKEN = 1 << 29;
    /** Can be written and yet never end. */
    static final int MAY_FAIL = 1 << 30;

    private static final int WITHOUT_FLAGS = BEGINS - 1;
    private static final int FIRST_VALUE = 3;
    private static final int CONTINUED = 0;
    private static final Operation[] OPERATIONS = Operation.values();
    private static final double JULIAN_EPOCH = 2_440_587.5;
    private static final List<String> SLOTS =
            IntStream.range(0, WIDTH).mapToObj(i -> "v" + i).toList();

    /** The table's columns. BLOB converts nothing, as no type would; but tools that list columns stumble over a missing type. */
    static final String COLUMNS = "tag INTEGER,at REAL,rid INTEGER," + String.join(" BLOB,", SLOTS) + " BLOB";

    /** How many columns that is. */
    static final int COLUMN_COUNT = FIRST_VALUE + WIDTH;

    private final RowCursor cursor;
    private long steps;
    private double day = JULIAN_EPOCH;
    private Instant at = Instant.EPOCH;
    private long size;

    /** The statement has {@link #selected} this many slots, and stands on its first row. */
    ChangeRows(RawConnection sql, long statement, int slots) {
        this(RowCursor.of(sql, statement, FIRST_VALUE + slots));
    }

    /** The cursor stands on its first row. */
    ChangeRows(RowCursor cursor) {
        this.cursor = cursor;
    }

    /** What a query selects for this class to read changes of up to so many slots. Each slot costs, even if it is empty. */
    static String selected(int slots) {
        List<String> values = SLOTS.subList(0, slots);
        return "tag,at,rid," + String.join(",", values) + "," + RowSize.of(values);
    }

    /** How many slots of a row this change fills, and at least one. */
    static int slotsOf(int tag, Layout layout) {
        int images = operationOf(tag) == Operation.UPDATE ? 2 : 1;
        return Math.max(1, Math.min(WIDTH, images * layout.columns().size()));
    }

    /** A trigger statement that logs one change, or one for each row of {@code from} that passes {@code where}. The SQL in {@code flags} adds to the tag. */
    static String insert(
            String into,
            int layout,
            Operation operation,
            String flags,
            String rowId,
            List<String> values,
            String from,
            String where) {
        String tag = (layout * OPERATIONS.length + operation.ordinal()) + flags;
        int parts = Math.max(1, (values.size() + WIDTH - 1) / WIDTH);
        if (parts == 1 || from.isEmpty()) {
            return IntStream.range(0, parts)
                    .mapToObj(part -> insert(
                            into,
                            part == 0 ? tag : String.valueOf(CONTINUED),
                            rowId,
                            values.subList(part * WIDTH, Math.min(values.size(), (part + 1) * WIDTH)),
                            from,
                            where))
                    .collect(Collectors.joining());
        }
        List<String> chosen = IntStream.range(0, WIDTH)
                .mapToObj(slot -> IntStream.iterate(slot, i -> i < values.size(), i -> i + WIDTH)
                        .mapToObj(i -> " WHEN " + i / WIDTH + " THEN " + values.get(i))
                        .collect(Collectors.joining("", "CASE part.column1", " END")))
                .toList();
        String numbers =
                IntStream.range(0, parts).mapToObj(part -> "(" + part + ")").collect(Collectors.joining(","));
        return insert(
                into,
                "CASE part.column1 WHEN 0 THEN " + tag + " ELSE " + CONTINUED + " END",
                rowId,
                chosen,
                from + " CROSS JOIN (VALUES " + numbers + ") part",
                where);
    }

    private static String insert(
            String into, String tag, String rowId, List<String> values, String from, String where) {
        String columns =
                IntStream.range(0, values.size()).mapToObj(i -> ",v" + i).collect(Collectors.joining());
        String row = tag + ",julianday()," + rowId
                + values.stream().map(value -> "," + value).collect(Collectors.joining());
        return "INSERT INTO " + into + "(tag,at,rid" + columns + ") "
                + (from.isEmpty() ? "VALUES(" + row + ")" : "SELECT " + row + " FROM " + from + " WHERE " + where)
                + ";";
    }

    static int layoutOf(int tag) {
        return (tag & WITHOUT_FLAGS) / OPERATIONS.length;
    }

    private static Operation operationOf(int tag) {
        return OPERATIONS[(tag & WITHOUT_FLAGS) % OPERATIONS.length];
    }

    int tag() throws SQLException {
        return (int) cursor.integer(0);
    }

    /** How many rows lie before the present one. */
    long passed() {
        return steps;
    }

    /** False after the last row. */
    boolean next() throws SQLException {
        steps++;
        return cursor.next();
    }

    /** Reads the change that starts at the present row, and stays on its last row. One that is too large lacks values. */
    LoggedChange read(int tag, Layout layout, Map<String, String> context) throws SQLException {
        Operation operation = operationOf(tag);
        double logged = cursor.real(1);
        if (logged != day) {
            day = logged;
            at = Instant.ofEpochMilli(Math.round((day - JULIAN_EPOCH) * 86_400_000));
        }
        Long rowId = (Long) cursor.value(2);
        int width = layout.columns().size();
        size = cursor.size();
        @Nullable Object[] before = operation == Operation.INSERT ? null : readValues(0, width);
        @Nullable Object[] after = operation == Operation.DELETE ? null : readValues(before == null ? 0 : width, width);
        if (before != null && after != null) {
            // The limit is for both copies, which the stored log has. Measuring is only worth it where they could reach
            // it.
            size += size > RowSize.LIMIT / 2 ? UnchangedValues.omittedBytes(before, after) : 0;
            UnchangedValues.restore(before, after);
        }
        return new LoggedChange(tag & ~WITHOUT_FLAGS, size, at, layout, operation, before, after, rowId, context);
    }

    private @Nullable Object[] readValues(int offset, int count) throws SQLException {
        @Nullable Object[] values = new Object[count];
        for (int i = 0; i < count; i++) {
            int slot = (offset + i) % WIDTH;
            if (slot == 0 && offset + i > 0) {
                if (!next()) {
                    throw new SQLException("The log ends within a change");
                }
                size += cursor.size();
            }
            values[i] = size > RowSize.LIMIT ? null : cursor.value(FIRST_VALUE + slot);
        }
        return values;
    }
}

package dev.observer.internal.mysql.binlog;

import dev.observer.Operation;
import dev.observer.internal.mysql.value.Bytes;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Some rows that one statement has changed in one table. */
public record RowsEvent(BinlogEvent event, Operation operation, boolean hasExtraData, boolean compressed) {

    private static final List<Operation> OPERATIONS = List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE);
    private static final int PARTIAL_JSON_UPDATE = 39;
    private static final int NO_FOREIGN_KEY_CHECKS = 2;
    private static final int USES_SQL_FOREIGN_KEYS = 16;

    /** Takes a row's values, in the order of the table map's columns. */
    public interface Reader {
        void row(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after);
    }

    /** Null for an event of another kind. */
    public static @Nullable RowsEvent of(BinlogEvent event) {
        int type = event.type();
        return switch (type) {
            case 23, 24, 25 -> new RowsEvent(event, OPERATIONS.get(type - 23), false, false);
            case 30, 31, 32 -> new RowsEvent(event, OPERATIONS.get(type - 30), true, false);
            case 166, 167, 168 -> new RowsEvent(event, OPERATIONS.get(type - 166), false, true);
            case 169, 170, 171 -> new RowsEvent(event, OPERATIONS.get(type - 169), true, true);
            case PARTIAL_JSON_UPDATE -> new RowsEvent(event, Operation.UPDATE, true, false);
            default -> null;
        };
    }

    /** Only for MySQL, which says so from 9.6. The server that serves the log may not be the version that wrote it. */
    public boolean logsCascades() {
        return (event.bytes().skip(6).u16() & USES_SQL_FOREIGN_KEYS) != 0;
    }

    /** Without these checks nothing cascades. */
    public boolean checksForeignKeys() {
        return (event.bytes().skip(6).u16() & NO_FOREIGN_KEY_CHECKS) == 0;
    }

    /**
     * It throws where the rows cannot be read, perhaps after some of them.
     *
     * @param needed the columns that each image must have. Any other that is missing is null
     */
    public void read(TableMap table, BitSet needed, Reader reader) {
        Assert.isTrue(event.whole() && event.type() != PARTIAL_JSON_UPDATE, "not whole rows");
        Bytes in = event.bytes().skip(8);
        if (hasExtraData) {
            in.skip(in.u16() - 2);
        }
        int width = in.packed();
        Assert.isTrue(width == table.readers().size(), "not the table's rows");
        BitSet first = present(in, width, needed);
        BitSet second = operation == Operation.UPDATE ? present(in, width, needed) : first;
        Bytes rows = compressed ? BinlogEvent.inflate(in) : in;
        while (rows.hasMore()) {
            reader.row(
                    operation == Operation.INSERT ? null : image(rows, table, first),
                    operation == Operation.DELETE ? null : image(rows, table, second));
        }
    }

    private static BitSet present(Bytes in, int width, BitSet needed) {
        BitSet present = in.bits(width).get(0, width);
        BitSet missing = (BitSet) needed.clone();
        missing.andNot(present);
        Assert.isTrue(missing.isEmpty() && !present.isEmpty(), "not whole rows");
        return present;
    }

    private static @Nullable Object[] image(Bytes in, TableMap table, BitSet present) {
        @Nullable Object[] values = new Object[table.readers().size()];
        BitSet nulls = in.bits(present.cardinality());
        int index = 0;
        for (int column = present.nextSetBit(0); column >= 0; column = present.nextSetBit(column + 1)) {
            if (!nulls.get(index++)) {
                values[column] = table.readers().get(column).apply(in);
            }
        }
        return values;
    }
}

package dev.observer.internal.schema;

import dev.observer.Row;
import dev.observer.internal.binding.RowValues;
import dev.observer.internal.binding.TimeReader;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the rows of one database, which know how its driver stores a time. */
public final class RowFactory {

    /** For a database whose values say by their types what they are. */
    public static final RowFactory PLAIN = new RowFactory(null);

    private final @Nullable TimeReader timeReader;

    private final RowFactory asStored;

    public RowFactory(@Nullable TimeReader timeReader) {
        this.timeReader = timeReader;
        this.asStored = this;
    }

    private RowFactory(TimeReader timeReader, RowFactory asStored) {
        this.timeReader = timeReader;
        this.asStored = asStored;
    }

    /** Makes rows that give times as a connection reads them. */
    public RowFactory readBy(@Nullable TimeReader connection) {
        return connection == null ? this : new RowFactory(connection, this);
    }

    /** Makes the rows of one table, whose times an ORM may keep in zones of its own. */
    public RowFactory readBy(MappedTimes mapped, TableName table, Naming naming) {
        return timeReader == null ? this : new RowFactory(mapped.of(table, naming, timeReader), asStored);
    }

    /** For copying rows, which must come out the same whichever zones an instance has. */
    public RowFactory asStored() {
        return asStored;
    }

    public Row of(Map<String, ? extends @Nullable Object> values) {
        return Row.of(RowValues.copyOf(values, timeReader));
    }

    /** The row keeps the array of columns, and copies the values. */
    public Row of(String[] columns, @Nullable Object[] values) {
        return Row.of(RowValues.copyOf(columns, values, timeReader));
    }

    /** Whether the driver's settings make this value a time. */
    public boolean readsAsTime(Object value) {
        return timeReader != null && !timeReader.apply(value, Object.class).equals(value);
    }
}

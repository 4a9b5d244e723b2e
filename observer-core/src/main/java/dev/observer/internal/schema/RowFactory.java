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

    public RowFactory(@Nullable TimeReader timeReader) {
        this.timeReader = timeReader;
    }

    public Row of(Map<String, ? extends @Nullable Object> values) {
        return Row.of(RowValues.copyOf(values, timeReader));
    }

    /** Whether the driver's settings make this value a time. */
    public boolean readsAsTime(Object value) {
        return timeReader != null && !timeReader.apply(value, Object.class).equals(value);
    }
}

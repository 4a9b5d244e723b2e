package dev.observer.internal.binding;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/** Says which columns fill which properties of a class. It works that out once for each list of columns. */
public abstract class TypeMapping {

    private static final int LAYOUTS_KEPT = 64;

    private final ConcurrentLruCache<List<String>, Reader> readers =
            new ConcurrentLruCache<>(LAYOUTS_KEPT, this::newReader);

    /** A stored property, and the column that it expects. One that has a default can do without. */
    public record Property(String name, String column, boolean hasDefault) {
        public Property(String name, String column) {
            this(name, column, false);
        }
    }

    /** Makes objects from rows with one list of columns. It goes by their positions. */
    public interface Reader {

        Object read(RowValues row);

        /** False for a row that belongs to another class of the same table. */
        default boolean accepts(RowValues row) {
            return true;
        }
    }

    /**
     * A property that has none of these columns keeps its initial value.
     *
     * @throws IllegalArgumentException if such rows cannot be read
     */
    public final Reader reader(List<String> columns) {
        return readers.get(columns);
    }

    protected abstract Reader newReader(List<String> columns);

    /** The properties that need a column and find none among these. */
    public abstract List<Property> unmatched(List<String> columns);

    /** Why a table that shows these columns can never fill it, if that is so. */
    public @Nullable String obstacle(List<String> columns) {
        return null;
    }

    /** Whether only some rows of its table are of this class. */
    public boolean sharesTable() {
        return false;
    }

    protected static IllegalArgumentException nothingFilled(Class<?> type, List<String> columns) {
        return new IllegalArgumentException("No column of this row fills anything in " + type.getName()
                + ". Name its fields after the columns, which are " + columns + ".");
    }
}

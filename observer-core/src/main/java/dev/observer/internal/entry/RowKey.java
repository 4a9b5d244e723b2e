package dev.observer.internal.entry;

import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells a row from the others: by its table and its key, or by all its values if it has no key. */
public final class RowKey {

    private final TableName table;
    private final @Nullable Object[] values;

    public RowKey(Layout layout, @Nullable Object[] row) {
        this.table = layout.table();
        this.values = layout.key().isEmpty()
                ? row
                : layout.key().stream().map(i -> row[i]).toArray();
    }

    /** The row before the change and after it. A truncate has neither. */
    public static List<RowKey> of(Entry.Change change) {
        return Stream.of(change.before(), change.after())
                .filter(Objects::nonNull)
                .map(row -> new RowKey(change.layout(), row))
                .toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey key && table.equals(key.table) && Arrays.deepEquals(values, key.values);
    }

    @Override
    public int hashCode() {
        return 31 * table.hashCode() + Arrays.deepHashCode(values);
    }
}

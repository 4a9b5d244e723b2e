package dev.observer.internal.entry;

import dev.observer.internal.binding.RowValues;
import dev.observer.internal.schema.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that tell a row from the others. Arrays among them compare by content. */
public final class RowKey {
    private final List<@Nullable Object> values;
    private final int hash;

    public RowKey(List<@Nullable Object> values) {
        this.values = values;
        this.hash = RowValues.hash(values);
    }

    /** The row before the change and after it, among those of all tables. A truncate has neither. */
    public static List<RowKey> of(Entry.Change change) {
        return Stream.of(change.before(), change.after())
                .filter(Objects::nonNull)
                .map(row -> of(change.layout().table(), change.layout(), row))
                .toList();
    }

    /** What the row is one of, and then its key, or all its values if it has no key. */
    static RowKey of(Object scope, Layout layout, @Nullable Object[] row) {
        List<@Nullable Object> values = new ArrayList<>();
        values.add(scope);
        if (layout.key().isEmpty()) {
            values.addAll(Arrays.asList(row));
        }
        layout.key().forEach(column -> values.add(row[column]));
        return new RowKey(values);
    }

    public List<@Nullable Object> values() {
        return values;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey key && hash == key.hash && RowValues.same(values, key.values);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}

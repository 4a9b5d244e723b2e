package dev.observer.internal.mysql.cascade;

import dev.observer.internal.mysql.catalog.TableDefinition;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some of a row's values, which are equal to others if each is exactly the same. */
@SuppressWarnings("ArrayRecordComponent")
record Values(@Nullable Object[] items) {

    static Values of(@Nullable Object[] row, int[] positions) {
        @Nullable Object[] items = new Object[positions.length];
        Arrays.setAll(items, i -> row[positions[i]]);
        return new Values(items);
    }

    /** A name that the columns lack gives -1. */
    static int[] positions(List<String> columns, List<String> names) {
        return names.stream()
                .mapToInt(name -> TableDefinition.indexOf(columns, name))
                .toArray();
    }

    static boolean areAll(int[] positions) {
        return positions.length > 0 && Arrays.stream(positions).allMatch(position -> position >= 0);
    }

    boolean hasNull() {
        return Arrays.asList(items).contains(null);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Values values && Arrays.deepEquals(items, values.items);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(items);
    }
}

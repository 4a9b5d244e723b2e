package dev.observer.internal.replica;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The converted values of a row's primary key. */
record Key(List<@Nullable Object> values) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && Arrays.deepEquals(values.toArray(), key.values.toArray());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(values.toArray());
    }

    // The values are row data.
    @Override
    public String toString() {
        return "a key";
    }
}

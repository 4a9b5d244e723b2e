package dev.observer.internal.replica;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** The converted values that identify a row. */
final class Key {
    private final List<@Nullable Object> values;
    private final int hash;

    Key(List<@Nullable Object> values) {
        this.values = values;
        int sum = 0;
        for (Object value : values) {
            sum = 31 * sum + ObjectUtils.nullSafeHashCode(value);
        }
        this.hash = sum;
    }

    List<@Nullable Object> values() {
        return values;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key
                && hash == key.hash
                && Arrays.deepEquals(values.toArray(), key.values.toArray());
    }

    @Override
    public int hashCode() {
        return hash;
    }
}

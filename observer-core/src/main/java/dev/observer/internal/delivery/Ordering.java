package dev.observer.internal.delivery;

import dev.observer.RowChange;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which row changes must keep their order when a listener is called with several at once. */
@FunctionalInterface
public interface Ordering {

    /** The key of a change that must keep its order among all others. */
    Object ALL = new Object();

    /** Changes that share a key keep their order. */
    Set<Object> keysOf(RowChange change);

    /** The default. The changes of a table that has no primary key all keep their order. */
    static Object byRow(RowChange change) {
        return List.of(
                change.schema(),
                change.table(),
                change.key().asMap().values().stream().map(KeyEquality::coarse).toList());
    }

    /** Makes values equal that SQL finds equal, such as an integer column's and a bigint column's. */
    static Object key(@Nullable Object value) {
        if (value instanceof Integer
                || value instanceof Short
                || value instanceof Long
                || value instanceof BigInteger
                || value instanceof BigDecimal) {
            return new BigDecimal(value.toString()).stripTrailingZeros();
        }
        if (value instanceof Collection<?> values) {
            return values.stream().map(Ordering::key).toList();
        }
        return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : Objects.requireNonNullElse(value, List.of());
    }
}

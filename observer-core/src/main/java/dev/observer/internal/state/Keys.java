package dev.observer.internal.state;

import dev.observer.internal.schema.Layout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes keys from rows, and has the database compare any number of them with one. */
public final class Keys {

    private Keys() {}

    /** It has NULLs if the row's key has, as SQLite allows. */
    @SuppressWarnings("NullAway")
    public static List<Object> of(Layout layout, @Nullable Object[] row) {
        List<Object> key = new ArrayList<>(layout.key().size());
        layout.key().forEach(column -> key.add(row[column]));
        return key;
    }

    /** Whether it stands for one row, so that a read can go on after it. Text that was not valid has lost its bytes. */
    public static boolean isExact(List<Object> key) {
        return !key.isEmpty()
                && key.stream()
                        .noneMatch(value -> value == null || (value instanceof String text && text.contains("\uFFFD")));
    }

    /** The indexes of the keys that come no later than {@code last}. */
    public static BitSet upTo(List<Object> last, List<List<Object>> keys, KeyOrder order) throws SQLException {
        BitSet within = new BitSet();
        int step = KeyOrder.MOST_KEYS - 1;
        for (int from = 0; from < keys.size(); from += step) {
            List<List<Object>> some = new ArrayList<>(keys.subList(from, Math.min(keys.size(), from + step)));
            some.add(last);
            List<Integer> sorted = order.sort(some);
            for (int index : sorted.subList(0, sorted.indexOf(some.size() - 1))) {
                within.set(from + index);
            }
        }
        return within;
    }
}

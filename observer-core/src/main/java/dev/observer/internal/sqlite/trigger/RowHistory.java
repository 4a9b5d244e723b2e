package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.schema.TableName;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notices a change that does not follow from the last one of its row. A trigger that only another program has, being TEMP
 * or dropped since, fires before ours and so has its writes staged before their cause.
 */
final class RowHistory {

    /** A trigger's writes are staged next to their cause, so the latest rows will do. */
    private static final int MOST_ROWS = 50_000;

    /** The hash of each row's values, or none for a row that has gone. */
    private final Map<List<@Nullable Object>, OptionalInt> rows = new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<List<@Nullable Object>, OptionalInt> eldest) {
            return size() > MOST_ROWS;
        }
    };

    private final Set<TableName> broken = new HashSet<>();

    void add(LoggedChange change) {
        // A rowid will not do: an update logs only the new one.
        if (change.layout().key().isEmpty()) {
            return;
        }
        step(change, change.before(), true);
        step(change, change.after(), false);
    }

    Set<TableName> broken() {
        return broken;
    }

    private void step(LoggedChange change, @Nullable Object @Nullable [] values, boolean leaves) {
        List<@Nullable Object> identity = change.identity(values);
        if (identity == null) {
            return;
        }
        OptionalInt present = OptionalInt.of(Arrays.deepHashCode(values));
        OptionalInt last = rows.put(identity, leaves ? OptionalInt.empty() : present);
        if (last != null && !last.equals(leaves ? present : OptionalInt.empty())) {
            broken.add(change.layout().table());
        }
    }
}

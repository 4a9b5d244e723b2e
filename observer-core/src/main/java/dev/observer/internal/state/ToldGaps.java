package dev.observer.internal.state;

import dev.observer.Position;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The later gaps that a pause stands for: those in its tables that were in the log before it began. Whoever makes up for
 * the first has made up for them, and would otherwise have to resume the listener once for each.
 *
 * @param after the gap that paused it, which is not covered, since the pause may not have been saved
 */
public record ToldGaps(LogPosition after, LogPosition upTo, Set<TableName> tables) {

    /** For a pause at this gap, while the log ends at {@code head}. */
    public static ToldGaps pausing(
            @Nullable ToldGaps former, LogPosition gap, Collection<TableName> tables, LogPosition head) {
        Set<TableName> all = new HashSet<>(tables);
        if (former == null || !former.spans(gap)) {
            return new ToldGaps(gap, head, all);
        }
        all.addAll(former.tables);
        return new ToldGaps(gap, former.upTo, all);
    }

    public boolean covers(LogPosition gap, Collection<TableName> named) {
        return spans(gap) && tables.containsAll(named);
    }

    public boolean spans(LogPosition gap) {
        return gap.epoch() == after.epoch() && !after.covers(gap) && upTo.covers(gap);
    }

    public String encode() {
        return after.position() + " " + upTo.position() + " " + StaleTables.encode(tables);
    }

    public static ToldGaps decode(String stored) {
        String[] parts = stored.split(" ", 3);
        return new ToldGaps(
                LogPosition.of(Position.parse(parts[0])),
                LogPosition.of(Position.parse(parts[1])),
                StaleTables.decode(parts[2]));
    }
}

package dev.observer.internal.replica;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.replica.connection.Target;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Advances the target's sequences past the values that a transaction copies, so that the target could take writes. */
final class Sequences {
    private static final Pattern WHOLE = Pattern.compile("-?\\d{1,18}");

    private final Target target;
    private final Map<TargetTable.Sequence, Long> furthest = new HashMap<>();

    Sequences(Target target) {
        this.target = target;
    }

    /** The row is the source's. */
    void note(Mapping mapping, @Nullable Object[] row) {
        for (TargetTable.Sequence sequence : mapping.table().sequences()) {
            int index = mapping.indexOf(sequence.column());
            Object value = index < 0 || !sequence.mayAdvance() ? null : row[index];
            if (value instanceof Number number) {
                note(sequence, number.longValue());
            } else if (value instanceof String text && WHOLE.matcher(text).matches()) {
                note(sequence, Long.parseLong(text));
            }
        }
    }

    private void note(TargetTable.Sequence sequence, long value) {
        furthest.merge(sequence, value, sequence.ascending() ? Math::max : Math::min);
    }

    void advance() throws SQLException {
        for (Map.Entry<TargetTable.Sequence, Long> sequence : furthest.entrySet()) {
            target.dialect().advance(target.connection(), sequence.getKey(), sequence.getValue());
        }
    }
}

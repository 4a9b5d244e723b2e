package dev.observer.internal.replica;

import dev.observer.Position;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rows cannot be written with certainty. Changes that meet this give way to a resync of the tables concerned, and if
 * that meets it too, it is the replica's failure. Its message holds no row data.
 */
final class CannotApplyException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Set<TableName> tables;
    private final boolean inValue;
    private final transient @Nullable Position position;

    /** The tables are the source's. With none, any may be concerned. */
    CannotApplyException(String reason, TableName... tables) {
        this(reason, Set.copyOf(Arrays.asList(tables)), false, null);
    }

    private CannotApplyException(String reason, Set<TableName> tables, boolean inValue, @Nullable Position position) {
        super(reason, null, false, false);
        this.tables = tables;
        this.inValue = inValue;
        this.position = position;
    }

    /** For a value that its column does not take, whatever other rows there are. */
    static CannotApplyException ofValue(String reason, TableName table) {
        return new CannotApplyException(reason, Set.of(table), true, null);
    }

    Set<TableName> tables() {
        return tables;
    }

    boolean isInValue() {
        return inValue;
    }

    /** That of the change which met it, if one did. */
    @Nullable
    Position position() {
        return position;
    }

    CannotApplyException at(@Nullable LogPosition logPosition) {
        return logPosition == null ? this : new CannotApplyException(reason(), tables, inValue, logPosition.position());
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}

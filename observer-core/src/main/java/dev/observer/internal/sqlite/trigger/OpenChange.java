package dev.observer.internal.sqlite.trigger;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An update or delete that has begun, and whose row may or may not have been written yet. It follows that row. */
final class OpenChange {

    private final LoggedChange begun;
    private final boolean changesKey;
    private final @Nullable List<@Nullable Object> newKey;
    private boolean newKeyTaken;
    private @Nullable List<@Nullable Object> key;
    /** The row as listeners last heard of it. Null while they know it as deleted. */
    private @Nullable Object @Nullable [] row;

    private @Nullable LoggedChange published;

    OpenChange(LoggedChange begun) {
        this.begun = begun;
        this.row = begun.before();
        this.key = begun.identity(row);
        this.newKey = begun.identity(begun.after());
        this.changesKey = newKey != null && !newKey.equals(key);
        this.newKeyTaken = begun.has(ChangeRows.NEW_KEY_TAKEN);
    }

    LoggedChange begun() {
        return begun;
    }

    @Nullable
    Object @Nullable [] row() {
        return row;
    }

    /** What listeners were told before the change ended, if anything. */
    @Nullable
    LoggedChange published() {
        return published;
    }

    boolean isEndedBy(LoggedChange change) {
        return change.operation() == begun.operation()
                && change.layout().equals(begun.layout())
                && Objects.equals(change.rowId(), begun.rowId())
                && Arrays.deepEquals(change.before(), begun.before());
    }

    /** Whether only this change can have put such a row in the table. */
    boolean explains(@Nullable List<@Nullable Object> identity, @Nullable Object @Nullable [] values) {
        return mayBeWritten()
                && begun.operation() == Operation.UPDATE
                && (changesKey
                        ? !newKeyTaken && Objects.equals(identity, newKey)
                        : Objects.equals(identity, key) && !Arrays.deepEquals(values, row));
    }

    /** Whether another row can have taken this key only because this change has given it up. */
    boolean frees(@Nullable List<@Nullable Object> identity) {
        return mayBeWritten() && (changesKey || newKey == null) && Objects.equals(identity, key);
    }

    private boolean mayBeWritten() {
        return published == null && row != null && begun.isIdentified();
    }

    /** The new values, where no later trigger has shown them. Columns that the update does not set keep theirs. */
    @Nullable
    Object @Nullable [] expected() {
        @Nullable Object[] intended = begun.after();
        if (intended == null) {
            return null;
        }
        @Nullable Object[] values = intended.clone();
        for (int i = 0; i < values.length; i++) {
            if (Objects.deepEquals(values[i], requireNonNull(begun.before())[i])) {
                values[i] = requireNonNull(row)[i];
            }
        }
        return values;
    }

    LoggedChange publish(@Nullable Object @Nullable [] after) {
        published = begun.with(row, after);
        return published;
    }

    /** Takes note of another change, which has moved a row between these keys. */
    void follow(
            @Nullable List<@Nullable Object> from,
            @Nullable List<@Nullable Object> to,
            @Nullable Object @Nullable [] values) {
        if (Objects.equals(row == null ? to : from, key)) {
            row = values;
            key = to == null ? key : to;
        }
        if (changesKey && (Objects.equals(from, newKey) || Objects.equals(to, newKey))) {
            newKeyTaken = Objects.equals(to, newKey);
        }
    }
}

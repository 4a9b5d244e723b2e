package dev.observer;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RowChange} whose rows are bound to a record, a bean or an entity class.
 *
 * <pre>{@code
 * @ChangeListener
 * void on(Change<Order> change) {
 *     if (change.operation() == Operation.INSERT) {
 *         mail.confirm(change.after());
 *     }
 * }
 * }</pre>
 */
public final class Change<T> {

    @JsonProperty
    private final Operation operation;

    @JsonProperty
    private final @Nullable T before;

    @JsonProperty
    private final @Nullable T after;

    @JsonProperty
    private final RowChange row;

    private Change(Builder<T> builder) {
        this.operation = builder.row.operation();
        this.before = builder.before;
        this.after = builder.after;
        this.row = builder.row;
    }

    /** Starts a change for a listener's unit test, as in {@code Change.<Order>builder(INSERT, "orders")}. */
    public static <T> Builder<T> builder(Operation operation, String table) {
        return builder(RowChange.builder(operation, table).build());
    }

    /** The same, for a listener that also looks at {@link #row()}. */
    public static <T> Builder<T> builder(RowChange row) {
        return new Builder<>(row);
    }

    public Operation operation() {
        return operation;
    }

    /** The row before an update or a delete. Null otherwise, and for a {@code keys-only} table. */
    public @Nullable T before() {
        return before;
    }

    /** The row after an insert or an update, or in a snapshot. Null otherwise, and for a {@code keys-only} table. */
    public @Nullable T after() {
        return after;
    }

    /** The change itself, with its key, position, context and every column. */
    public RowChange row() {
        return row;
    }

    /** Holds no row data. */
    @Override
    public String toString() {
        return "Change[" + row + "]";
    }

    /** Builds a {@link Change}. */
    public static final class Builder<T> {

        private final RowChange row;
        private @Nullable T before;
        private @Nullable T after;

        private Builder(RowChange row) {
            this.row = row;
        }

        public Builder<T> before(@Nullable T before) {
            this.before = before;
            return this;
        }

        public Builder<T> after(@Nullable T after) {
            this.after = after;
            return this;
        }

        public Change<T> build() {
            return new Change<>(this);
        }
    }
}

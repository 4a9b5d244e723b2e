package dev.observer;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One committed insert, update or delete, with the columns that the table had when the row was written.
 *
 * <pre>{@code
 * @EventListener
 * void on(RowChange change) {
 *     cache.evict(change.table(), change.key());
 * }
 * }</pre>
 */
public final class RowChange extends DatabaseEvent {

    private static final long serialVersionUID = 1L;

    @JsonProperty
    private final String schema;

    @JsonProperty
    private final String table;

    @JsonProperty
    private final Operation operation;

    @JsonProperty
    private final Row key;

    @JsonProperty
    private final @Nullable Row before;

    @JsonProperty
    private final @Nullable Row after;

    @JsonProperty
    private final @Nullable Long rowId;

    /** Left out of the JSON, which is often sent to others. */
    @JsonIgnore
    private final Map<String, String> context;

    private RowChange(Builder builder) {
        super(builder);
        this.schema = schemaOrDefault(builder.schema);
        this.table = builder.table;
        this.operation = builder.operation;
        this.key = builder.key;
        this.before = builder.before;
        this.after = builder.after;
        this.rowId = builder.rowId;
        this.context = builder.context;
    }

    /** Starts a change, for instance for a listener's unit test. */
    public static Builder builder(Operation operation, String table) {
        return new Builder(operation, table);
    }

    /** Unique, and the same on redelivery and on every instance. */
    public String id() {
        return position().toString();
    }

    /** The same for all changes of one transaction, on redelivery and on every instance. It is not the database's own. */
    public String transactionId() {
        String id = id();
        return id.substring(0, id.lastIndexOf('-'));
    }

    @JsonProperty
    String getTransactionId() {
        return transactionId();
    }

    @JsonProperty
    String getId() {
        return id();
    }

    public String schema() {
        return schema;
    }

    /** The bare name. A partition reports its root table. */
    public String table() {
        return table;
    }

    public Operation operation() {
        return operation;
    }

    /** The primary key in key order: after the change, or before it for a delete. Empty if the table has none. */
    public Row key() {
        return key;
    }

    /** The row before an update or a delete. Null otherwise, and for a {@code keys-only} table. */
    public @Nullable Row before() {
        return before;
    }

    /** The row after an insert or an update. Null otherwise, and for a {@code keys-only} table. */
    public @Nullable Row after() {
        return after;
    }

    /** The columns that an update changed, or all columns of an insert or a delete. Empty where there is no row. */
    public Set<String> changedColumns() {
        if (after != null) {
            return after.differingFrom(before != null ? before : Row.EMPTY);
        }
        return before != null ? before.differingFrom(Row.EMPTY) : Set.of();
    }

    /** The rowid in a SQLite table that has one: after the change, or before it for a delete. */
    public OptionalLong rowId() {
        return rowId == null ? OptionalLong.empty() : OptionalLong.of(rowId);
    }

    /** The values that were attached to the change's transaction. */
    public Map<String, String> context() {
        return context;
    }

    @Override
    public Set<String> tables() {
        return Set.of(label(schema, table));
    }

    @Override
    public String toString() {
        return "RowChange[" + operation + " " + label(schema, table) + " at " + position() + "]";
    }

    /** Builds a {@link RowChange}. */
    public static final class Builder extends DatabaseEvent.Builder<Builder> {

        private final Operation operation;
        private final String table;
        private @Nullable String schema;
        private Row key = Row.EMPTY;
        private @Nullable Row before;
        private @Nullable Row after;
        private @Nullable Long rowId;
        private Map<String, String> context = Map.of();

        private Builder(Operation operation, String table) {
            this.operation = operation;
            this.table = table;
        }

        @Override
        Builder self() {
            return this;
        }

        public Builder schema(String schema) {
            this.schema = schema;
            return this;
        }

        public Builder key(Row key) {
            this.key = key;
            return this;
        }

        public Builder before(@Nullable Row before) {
            this.before = before;
            return this;
        }

        public Builder after(@Nullable Row after) {
            this.after = after;
            return this;
        }

        public Builder rowId(long rowId) {
            this.rowId = rowId;
            return this;
        }

        public Builder context(Map<String, String> context) {
            this.context = Map.copyOf(context);
            return this;
        }

        public RowChange build() {
            return new RowChange(this);
        }
    }
}

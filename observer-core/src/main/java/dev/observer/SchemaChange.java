package dev.observer;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An observed table was created, altered, renamed or dropped. DDL can change rows without a {@link RowChange}, so a
 * listener that keeps a copy should look at {@link #requiresReread()}.
 */
public final class SchemaChange extends DatabaseEvent {

    private static final long serialVersionUID = 1L;

    /** What happened to the table. */
    public enum Kind {
        CREATED,
        ALTERED,
        RENAMED,
        DROPPED
    }

    @JsonProperty
    private final Kind kind;

    @JsonProperty
    private final String schema;

    @JsonProperty
    private final String table;

    @JsonProperty
    private final @Nullable String previousTable;

    @JsonProperty
    private final List<String> columnsBefore;

    @JsonProperty
    private final List<String> columnsAfter;

    @JsonProperty
    private final boolean requiresReread;

    private SchemaChange(Builder builder) {
        super(builder);
        this.kind = builder.kind;
        this.schema = schemaOrDefault(builder.schema);
        this.table = builder.table;
        this.previousTable = builder.previousTable;
        this.columnsBefore = builder.columnsBefore;
        this.columnsAfter = builder.columnsAfter;
        this.requiresReread = builder.requiresReread;
    }

    /** Starts a schema change, for instance for a listener's unit test. */
    public static Builder builder(Kind kind, String table) {
        return new Builder(kind, table);
    }

    public Kind kind() {
        return kind;
    }

    public String schema() {
        return schema;
    }

    /** The bare name; after a rename, the new one. */
    public String table() {
        return table;
    }

    /** The name before a rename, otherwise null. */
    public @Nullable String previousTable() {
        return previousTable;
    }

    /** The columns before, in table order and without excluded ones. Empty for a new table. */
    public List<String> columnsBefore() {
        return columnsBefore;
    }

    /** The columns after, in table order and without excluded ones. Empty for a dropped table. */
    public List<String> columnsAfter() {
        return columnsAfter;
    }

    /** False only when the stored rows are certainly unchanged. */
    public boolean requiresReread() {
        return requiresReread;
    }

    /** The table, and after a rename its previous name too. */
    @Override
    public Set<String> tables() {
        Set<String> tables = new LinkedHashSet<>();
        tables.add(label(schema, table));
        if (previousTable != null) {
            tables.add(label(schema, previousTable));
        }
        return Collections.unmodifiableSet(tables);
    }

    @Override
    public String toString() {
        return "SchemaChange[" + kind + " " + label(schema, table)
                + (previousTable == null ? "" : " from " + previousTable) + " " + columnsBefore + " -> " + columnsAfter
                + " at " + position() + "]";
    }

    /** Builds a {@link SchemaChange}. */
    public static final class Builder extends DatabaseEvent.Builder<Builder> {

        private final Kind kind;
        private final String table;
        private @Nullable String schema;
        private @Nullable String previousTable;
        private List<String> columnsBefore = List.of();
        private List<String> columnsAfter = List.of();
        private boolean requiresReread = true;

        private Builder(Kind kind, String table) {
            this.kind = kind;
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

        public Builder previousTable(@Nullable String previousTable) {
            this.previousTable = previousTable;
            return this;
        }

        public Builder columnsBefore(List<String> columnsBefore) {
            this.columnsBefore = List.copyOf(columnsBefore);
            return this;
        }

        public Builder columnsAfter(List<String> columnsAfter) {
            this.columnsAfter = List.copyOf(columnsAfter);
            return this;
        }

        /** By default true. */
        public Builder requiresReread(boolean requiresReread) {
            this.requiresReread = requiresReread;
            return this;
        }

        public SchemaChange build() {
            return new SchemaChange(this);
        }
    }
}

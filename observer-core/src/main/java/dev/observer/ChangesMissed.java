package dev.observer;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Changes to some tables may have been lost or misread. Read {@link #tables()} again, or drop what you hold of them. */
public final class ChangesMissed extends DatabaseEvent {

    private static final long serialVersionUID = 1L;

    @JsonProperty
    private final String reason;

    private final Set<String> tables;

    private ChangesMissed(Builder builder) {
        super(builder);
        this.reason = builder.reason;
        this.tables = labels(builder.tables);
    }

    /** Starts such an event, for instance for a listener's unit test. */
    public static Builder builder(String reason) {
        return new Builder(reason);
    }

    /** What happened, in words for a person. */
    public String reason() {
        return reason;
    }

    @Override
    public Set<String> tables() {
        return tables;
    }

    @Override
    public String toString() {
        return "ChangesMissed[" + tables + " at " + position() + ": " + reason + "]";
    }

    /** Builds a {@link ChangesMissed}. */
    public static final class Builder extends DatabaseEvent.Builder<Builder> {

        private final String reason;
        private final List<TableLabels.Name> tables = new ArrayList<>();

        private Builder(String reason) {
            this.reason = reason;
        }

        @Override
        Builder self() {
            return this;
        }

        /** Adds a table of the default schema. */
        public Builder table(String table) {
            tables.add(new TableLabels.Name(null, table));
            return this;
        }

        /** Adds a table. */
        public Builder table(String schema, String table) {
            tables.add(new TableLabels.Name(schema, table));
            return this;
        }

        public ChangesMissed build() {
            return new ChangesMissed(this);
        }
    }
}

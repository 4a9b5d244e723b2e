package dev.observer;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Changes to some tables may have been lost or misread. Read {@link #tables()} again, or drop what you hold of them. */
public final class ChangesMissed extends DatabaseEvent {

    private static final long serialVersionUID = 1L;

    private final String reason;
    private final Set<String> tables;

    private ChangesMissed(Builder builder) {
        super(builder);
        this.reason = builder.reason;
        Set<String> labels = new LinkedHashSet<>();
        builder.tables.forEach(name -> labels.add(label(schemaOrDefault(name.schema()), name.table())));
        this.tables = Collections.unmodifiableSet(labels);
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

    private record Name(@Nullable String schema, String table) {}

    /** Builds a {@link ChangesMissed}. */
    public static final class Builder extends DatabaseEvent.Builder<Builder> {

        private final String reason;
        private final List<Name> tables = new ArrayList<>();

        private Builder(String reason) {
            this.reason = reason;
        }

        @Override
        Builder self() {
            return this;
        }

        /** Adds a table of the default schema. */
        public Builder table(String table) {
            tables.add(new Name(null, table));
            return this;
        }

        /** Adds a table. */
        public Builder table(String schema, String table) {
            tables.add(new Name(schema, table));
            return this;
        }

        public ChangesMissed build() {
            return new ChangesMissed(this);
        }
    }
}

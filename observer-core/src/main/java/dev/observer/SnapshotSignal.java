package dev.observer;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Marks the start or the end of a snapshot. Between the two, a listener gets every row of {@link #tables()}, so at the start it
 * may drop what it holds of them. A durable listener also gets changes in between, and a row may come by one of those rather than
 * as a {@link Operation#SNAPSHOT} change. Its snapshot goes on after a restart with no new signal, so the end may reach
 * another instance than the start. A table that has to start again is named by another {@code STARTED}.
 */
public final class SnapshotSignal extends DatabaseEvent {

    private static final long serialVersionUID = 1L;

    /** Which end of the snapshot it marks. */
    public enum Kind {
        STARTED,
        FINISHED
    }

    @JsonProperty
    private final Kind kind;

    private final Set<String> tables;

    private SnapshotSignal(Builder builder) {
        super(builder);
        this.kind = builder.kind;
        this.tables = labels(builder.tables);
    }

    /** Starts a signal, for instance for a listener's unit test. */
    public static Builder builder(Kind kind) {
        return new Builder(kind);
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public Set<String> tables() {
        return tables;
    }

    @Override
    public String toString() {
        return "SnapshotSignal[" + kind + " " + tables + "]";
    }

    /** Builds a {@link SnapshotSignal}. */
    public static final class Builder extends DatabaseEvent.Builder<Builder> {

        private final Kind kind;
        private final List<TableLabels.Name> tables = new ArrayList<>();

        private Builder(Kind kind) {
            this.kind = kind;
        }

        @Override
        Builder self() {
            return this;
        }

        /** Adds a table. */
        public Builder table(String schema, String table) {
            tables.add(new TableLabels.Name(schema, table));
            return this;
        }

        public SnapshotSignal build() {
            return new SnapshotSignal(this);
        }
    }
}

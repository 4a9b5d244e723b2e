package dev.observer;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The row changes of one committed transaction, published after the last of them. A large one comes in parts. */
public final class ChangeSet extends DatabaseEvent {

    private static final long serialVersionUID = 1L;

    @JsonProperty
    private final List<RowChange> changes;

    @JsonProperty
    private final boolean last;

    private ChangeSet(Builder builder) {
        super(builder);
        this.changes = builder.changes;
        this.last = builder.last;
    }

    /** Starts a change set, for instance for a listener's unit test. */
    public static Builder builder(List<RowChange> changes) {
        return new Builder(changes);
    }

    /** The changes in the order in which they were written. */
    public List<RowChange> changes() {
        return changes;
    }

    /** False on all but the final part of a transaction that comes in parts. */
    public boolean last() {
        return last;
    }

    @Override
    public Set<String> tables() {
        Set<String> tables = new LinkedHashSet<>();
        changes.forEach(change -> tables.add(label(change.schema(), change.table())));
        return Collections.unmodifiableSet(tables);
    }

    @Override
    public String toString() {
        return "ChangeSet[" + changes.size() + " changes to " + tables() + (last ? "" : ", more to come") + " at "
                + position() + "]";
    }

    /** Builds a {@link ChangeSet}. */
    public static final class Builder extends DatabaseEvent.Builder<Builder> {

        private final List<RowChange> changes;
        private boolean last = true;

        private Builder(List<RowChange> changes) {
            this.changes = List.copyOf(changes);
        }

        @Override
        Builder self() {
            return this;
        }

        /** By default true. */
        public Builder last(boolean last) {
            this.last = last;
            return this;
        }

        public ChangeSet build() {
            return new ChangeSet(this);
        }
    }
}

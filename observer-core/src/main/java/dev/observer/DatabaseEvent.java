package dev.observer;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEvent;

/** Something that was committed to an observed database. An event's text never holds row data. */
public abstract class DatabaseEvent extends ApplicationEvent {

    private static final long serialVersionUID = 1L;

    @JsonProperty
    private final String dataSource;

    @JsonProperty
    private final Position position;

    private final Instant occurredAt;
    private final String defaultSchema;

    DatabaseEvent(Builder<?> builder) {
        this(builder, builder.occurredAt != null ? builder.occurredAt : Instant.now());
    }

    // The timestamp is part of the JSON, which must be the same each time that a change is delivered.
    private DatabaseEvent(Builder<?> builder, Instant occurredAt) {
        super(builder.dataSource, Clock.fixed(occurredAt, ZoneOffset.UTC));
        this.dataSource = builder.dataSource;
        this.position =
                builder.position != null ? builder.position : Position.parse("0-0-" + Builder.MADE.incrementAndGet());
        this.occurredAt = occurredAt;
        this.defaultSchema = builder.defaultSchema;
    }

    /** The bean name of the DataSource. */
    public final String dataSource() {
        return dataSource;
    }

    /** Where this event stands in its database's stream. */
    public final Position position() {
        return position;
    }

    /** When it was written. The inherited {@link #getTimestamp()} gives the same in milliseconds. */
    public final Instant occurredAt() {
        return occurredAt;
    }

    /**
     * The tables concerned: {@code orders} in the default schema, {@code billing.invoice} in another. A name with a dot
     * in it stands in double quotes.
     */
    public abstract Set<String> tables();

    /**
     * Whether one of {@link #tables()} matches a name or a pattern such as {@code order_*} or {@code tenant_*.orders}.
     * Case matters only within double quotes.
     */
    public final boolean affects(String tablePattern) {
        return tables().stream().anyMatch(table -> TableLabels.matches(tablePattern, table, defaultSchema));
    }

    // Jackson writes an event by these getters and by the annotated fields. It is optional at run time.
    @JsonProperty
    final String getType() {
        return getClass().getSimpleName();
    }

    @JsonProperty
    final String getOccurredAt() {
        return occurredAt.toString();
    }

    @JsonProperty
    final Set<String> getTables() {
        return tables();
    }

    final String schemaOrDefault(@Nullable String schema) {
        return schema != null ? schema : defaultSchema;
    }

    final Set<String> labels(List<TableLabels.Name> names) {
        Set<String> labels = new LinkedHashSet<>();
        names.forEach(name -> labels.add(label(schemaOrDefault(name.schema()), name.table())));
        return Collections.unmodifiableSet(labels);
    }

    final String label(String schema, String table) {
        return TableLabels.label(schema, table, defaultSchema);
    }

    // The inherited source is transient.
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        source = dataSource;
    }

    /** What the builders of all events share. Each of these has a default that suits a unit test. */
    public abstract static class Builder<B extends Builder<B>> {

        private static final AtomicLong MADE = new AtomicLong();

        private String dataSource = "dataSource";
        private String defaultSchema = "main";
        private @Nullable Position position;
        private @Nullable Instant occurredAt;

        Builder() {}

        abstract B self();

        /** By default {@code dataSource}. */
        public B dataSource(String dataSource) {
            this.dataSource = dataSource;
            return self();
        }

        /** The schema that {@link DatabaseEvent#tables()} leaves unnamed. By default {@code main}. */
        public B defaultSchema(String defaultSchema) {
            this.defaultSchema = defaultSchema;
            return self();
        }

        /** By default one that no other event has. */
        public B position(Position position) {
            this.position = position;
            return self();
        }

        /** By default now. */
        public B occurredAt(Instant occurredAt) {
            this.occurredAt = occurredAt;
            return self();
        }
    }
}

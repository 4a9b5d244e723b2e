package dev.observer.internal.engine;

import dev.observer.DurableConsumers;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.delivery.Delivery;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.relay.RelayStatus;
import dev.observer.internal.schema.Layout;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How an engine is doing at the time of each call. It holds no row data. */
public final class EngineStatus {
    private final Engine engine;
    private final Database database;
    private final Delivery delivery;
    private final Consumers consumers;

    EngineStatus(Engine engine, Database database, Delivery delivery, Consumers consumers) {
        this.engine = engine;
        this.database = database;
        this.delivery = delivery;
        this.consumers = consumers;
    }

    /** Whether it is running, and has something to observe in a database that it supports. */
    public boolean capturing() {
        return engine.lifecycle().isActive();
    }

    /** What is wrong with capture or with reading, if anything. */
    public @Nullable String problem() {
        Capture capture = database.known();
        String waiting = engine.lifecycle().whyWaiting();
        String problem = waiting != null ? waiting : engine.workers().problem();
        return problem != null || capture == null ? problem : capture.status().problem();
    }

    /** Null while it captures by triggers alone, or not at all. */
    public @Nullable RelayStatus relay() {
        Capture capture = database.known();
        return capture == null || !capturing() ? null : capture.status().relay();
    }

    /** The transactions, or parts of one, that wait for live listeners. */
    public long waiting() {
        return delivery.waiting();
    }

    /** The application's tables that are observed. */
    public List<Layout> layouts() {
        Capture capture = database.known();
        try {
            return capture == null || !capturing()
                    ? List.of()
                    : capture.layouts().stream()
                            .filter(layout -> !capture.naming().system().holdsMessages(layout.table()))
                            .toList();
        } catch (SQLException failure) {
            throw engine.failed("read the schema", failure);
        }
    }

    /** A sentence for each table that is wanted by name, but is absent, unobservable or excluded. */
    public List<String> unheardTables() {
        return capturing() ? engine.unheard().among(engine.selection().wanted()) : List.of();
    }

    /** The live listeners that have a call which has lasted longer than {@code observer.consumers.stalled-after}. */
    public Set<String> stalledListeners() {
        return delivery.statistics().calls().stalled(false);
    }

    /** Whether no instance has run the consumer for {@code observer.consumers.stalled-after}. */
    public boolean isUnattended(DurableConsumers.Status consumer) {
        return consumer.instance() == null && engine.watchdog().isUnattended(consumer.name());
    }

    public List<String> declaredConsumers() {
        return consumers.declared().stream().map(ConsumerSpec::name).toList();
    }
}

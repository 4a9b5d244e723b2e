package dev.observer.internal.engine;

import dev.observer.ChangeContextProvider;
import dev.observer.Subscription;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Delivery;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Invalidator;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.delivery.Traces;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.messaging.Tracing;
import dev.observer.internal.replica.ReplicaSink;
import dev.observer.internal.schema.MappedTimes;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Who wants which tables of one DataSource: listeners, durable consumers and replicas, and what writers attach for them. */
public final class Registrations {

    private static final Log LOG = LogFactory.getLog(Registrations.class);

    private final Engine engine;
    private final Settings settings;
    private final AtomicReference<Selection> selection;
    private final Delivery delivery;
    private final Consumers consumers;
    private final ContextValues contextValues;
    private volatile Traces traces = Traces.NONE;
    private volatile MappedTimes times = MappedTimes.NONE;
    private volatile Set<TablePattern> shared = Set.of();

    Registrations(
            Engine engine,
            Settings settings,
            AtomicReference<Selection> selection,
            Delivery delivery,
            Consumers consumers,
            ContextValues contextValues) {
        this.engine = engine;
        this.settings = settings;
        this.selection = selection;
        this.delivery = delivery;
        this.consumers = consumers;
        this.contextValues = contextValues;
    }

    /** Observes the filter's tables for good. Before {@link EngineLifecycle#start()} this makes no connection. */
    public void observe(TableFilter filter) {
        select(current -> current.wanted().contains(filter) ? current : current.with(filter));
    }

    /** Observes other tables in place of those of a filter, if that was given to {@link #observe}. */
    public void replace(TableFilter former, TableFilter filter) {
        select(current ->
                current.wanted().contains(former) ? current.without(former).with(filter) : current);
    }

    /** Observes the consumer's tables. Its sink must be attached before {@link EngineLifecycle#start()}. */
    public void declare(ConsumerSpec consumer) {
        if (consumers.declare(consumer)) {
            select(current -> consumer.tables().stream().reduce(current, Selection::with, (first, second) -> second));
        }
    }

    public void attach(String consumer, Function<Events, Sink> sink) {
        consumers.attach(consumer, sink);
    }

    public void replicate(ReplicaSpec replica) {
        Dialects.requireTarget(replica);
        declare(replica.consumer());
        attach(
                replica.consumer().name(),
                events -> new ReplicaSink(replica, settings, events, Dialects::replicas, Dialects::replicaSource));
    }

    /** The application is ready. */
    public void ready() {
        engine.lifecycle().whenStarted(() -> {
            try {
                consumers.ready();
            } catch (SQLException failure) {
                throw engine.failed("take over its durable consumers", failure);
            }
        });
    }

    /** The application has failed to start. This must come before {@link EngineLifecycle#close}. */
    public void withdraw() {
        consumers.stop(Deadline.after(Duration.ZERO));
        try {
            consumers.withdraw();
        } catch (SQLException | RuntimeException failure) {
            LOG.warn("Could not remove the durable consumers that this start-up has added: " + failure);
        }
    }

    public void neverObserve(TablePattern pattern) {
        select(current -> current.excluding(pattern));
    }

    /** Names that other DataSources are asked for too, so that it is no mistake if this one lacks their tables. */
    public void share(Set<TablePattern> names) {
        shared = names;
    }

    /** Registers a listener for every event, also for those that have waited since before {@link EngineLifecycle#start()}. */
    public void listen(TableFilter filter, Listener listener) {
        delivery.listen(filter, listener);
    }

    /** Observes the tables for good, for the invalidator alone. It has each change before any listener. */
    public void invalidate(List<TablePattern> tables, Invalidator invalidator) {
        delivery.invalidateFirst(invalidator, engine::selection);
        observe(TableFilter.exclusive(tables));
    }

    /** Observes the filter's tables and tells the listener, from now until the subscription is closed. */
    public Subscription subscribe(TableFilter filter, Listener listener) {
        return engine.engineObserver().subscribeFromNow(filter, listener);
    }

    /** The providers serve every writer, until the subscription is closed. */
    public Subscription useContextOf(List<ChangeContextProvider> providers) {
        contextValues.use(providers);
        return () -> providers.forEach(contextValues::remove);
    }

    /** Has row changes carry their writer's trace, if the settings ask for that. It must come before {@link EngineLifecycle#start()}. */
    public void traceWith(Supplier<Tracing> available) {
        if (!settings.tracing()) {
            return;
        }
        Tracing tracing = available.get();
        if (tracing.equals(Tracing.NONE)) {
            LOG.warn(
                    "observer.tracing.enabled is true, but the application has no Tracer and Propagator, so changes carry no trace. Add Micrometer Tracing.");
            return;
        }
        ChangeTraces carried = new ChangeTraces(tracing);
        contextValues.add(carried);
        traces = carried;
    }

    public boolean wantsNothing() {
        return engine.selection().wanted().stream().noneMatch(TableFilter::isShared);
    }

    void select(UnaryOperator<Selection> change) {
        engine.lifecycle()
                .afterChange(() -> !selection
                        .getAndUpdate(change)
                        .distinct()
                        .equals(engine.selection().distinct()));
    }

    /** Before the engine starts. */
    public void readTimesBy(MappedTimes mapped) {
        times = mapped;
    }

    MappedTimes times() {
        return times;
    }

    Traces traces() {
        return traces;
    }

    Set<TablePattern> shared() {
        return shared;
    }
}

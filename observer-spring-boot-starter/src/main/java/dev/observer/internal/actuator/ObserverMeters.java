package dev.observer.internal.actuator;

import dev.observer.DurableConsumers;
import dev.observer.Operation;
import dev.observer.internal.delivery.Calls;
import dev.observer.internal.delivery.Statistics;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.relay.RelayStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** Shows the engines' own counts as meters, so that delivery does the same work with or without them. */
public final class ObserverMeters implements MeterBinder {
    private final Supplier<List<Engine>> engines;

    public ObserverMeters(Supplier<List<Engine>> engines) {
        this.engines = engines;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        for (Engine engine : engines.get()) {
            Statistics statistics = engine.statistics();
            Tags tags = Tags.of("datasource", engine.name());
            for (Operation operation : EnumSet.complementOf(EnumSet.of(Operation.SNAPSHOT))) {
                FunctionCounter.builder("observer.changes", statistics, counts -> (double) counts.changes(operation))
                        .description("Row changes that reached live listeners")
                        .tags(tags)
                        .tag("operation", operation.name())
                        .register(registry);
            }
            FunctionTimer.builder(
                            "observer.delivery",
                            statistics,
                            Statistics::deliveries,
                            counts -> (double) counts.deliveryMillis(),
                            TimeUnit.MILLISECONDS)
                    .description("From a transaction's last write to its last live listener's return")
                    .tags(tags)
                    .register(registry);
            FunctionCounter.builder("observer.listener.failures", statistics, counts -> (double) counts.failures())
                    .description("Calls of listeners that threw")
                    .tags(tags)
                    .register(registry);
            FunctionCounter.builder("observer.missed", statistics, counts -> (double) counts.missed())
                    .description("ChangesMissed events")
                    .tags(tags)
                    .register(registry);
            Gauge.builder("observer.lag", engine, observed ->
                            (double) observed.status().waiting())
                    .description("Transactions that wait for live listeners")
                    .tags(tags)
                    .register(registry);
            Gauge.builder(
                            "observer.log.size",
                            engine,
                            observed -> read(
                                    observed,
                                    () -> (double) observed.durableConsumers().logSize(),
                                    Double.NaN))
                    .description("Transactions in the stored log")
                    .tags(tags)
                    .register(registry);
            Gauge.builder("observer.listener.stalled", statistics, counts ->
                            (double) counts.calls().stalled(false).size())
                    .description("Live listeners with a call that hangs")
                    .tags(tags)
                    .register(registry);
            statistics
                    .calls()
                    .onEachTimer(timer -> FunctionTimer.builder(
                                    "observer.listener",
                                    timer,
                                    Calls.Timer::count,
                                    calls -> (double) calls.nanos(),
                                    TimeUnit.NANOSECONDS)
                            .description("The calls of one live listener or durable consumer")
                            .tags(tags)
                            .tags("listener", timer.listener(), "durable", String.valueOf(timer.isDurable()))
                            .register(registry));
            bindRelay(engine, tags, registry);
            bindConsumers(engine, tags, registry);
        }
    }

    // Always, since another instance can switch the database to logical capture at any time.
    private static void bindRelay(Engine engine, Tags tags, MeterRegistry registry) {
        Gauge.builder("observer.slot.held", engine, observed -> {
                    RelayStatus relay = observed.status().relay();
                    return relay == null || relay.slot() == null
                            ? 0
                            : (double) relay.slot().heldBytes();
                })
                .description("WAL that the server keeps for the replication slot")
                .baseUnit("bytes")
                .tags(tags)
                .register(registry);
    }

    private record Measure(
            String name, @Nullable String unit, String description, ToDoubleFunction<DurableConsumers.Status> value) {}

    private static void bindConsumers(Engine engine, Tags tags, MeterRegistry registry) {
        ScrapedStatuses statuses =
                new ScrapedStatuses(() -> read(engine, engine.durableConsumers()::listWithoutWaiting, List.of()));
        for (Measure measure : List.of(
                new Measure(
                        "observer.consumer.lag", null, "Transactions that a durable consumer has yet to pass", status ->
                                (double) status.lag()),
                new Measure(
                        "observer.consumer.age",
                        "seconds",
                        "The age of the oldest change that it has yet to handle",
                        status -> status.age().toMillis() / 1000.0),
                new Measure("observer.consumer.dead.letters", null, "What it has given up on", status ->
                        (double) status.deadLetters()),
                new Measure(
                        "observer.consumer.stalled",
                        null,
                        "1 while one of its calls hangs",
                        status -> status.stalled() ? 1 : 0))) {
            for (String consumer : engine.status().declaredConsumers()) {
                Gauge.builder(measure.name(), () -> statuses.value(measure.name(), consumer, measure.value()))
                        .description(measure.description())
                        .baseUnit(measure.unit())
                        .tags(tags)
                        .tag("consumer", consumer)
                        .register(registry);
            }
        }
    }

    /** A scrape does not wait for a database that is known to be in trouble, or connect to one in which nothing is observed. */
    private static <T> T read(Engine engine, Supplier<T> fromDatabase, T unknown) {
        try {
            String problem = engine.status().problem();
            RelayStatus relay = engine.status().relay();
            // A relay that is stuck leaves the database readable, and is just when a consumer's age must grow.
            boolean readable = problem == null || (relay != null && problem.equals(relay.problem()));
            return engine.status().capturing() && readable ? fromDatabase.get() : unknown;
        } catch (DataAccessException unreachable) {
            return unknown;
        }
    }
}

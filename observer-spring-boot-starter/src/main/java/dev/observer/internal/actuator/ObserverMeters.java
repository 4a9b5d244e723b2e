package dev.observer.internal.actuator;

import dev.observer.Operation;
import dev.observer.internal.delivery.Statistics;
import dev.observer.internal.engine.Engine;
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
                            (double) observed.report().waiting())
                    .description("Transactions that wait for live listeners")
                    .tags(tags)
                    .register(registry);
            for (String consumer : engine.report().declaredConsumers()) {
                Gauge.builder("observer.consumer.lag", engine, observed -> lag(observed, consumer))
                        .description("Transactions that a durable consumer has yet to pass")
                        .tags(tags)
                        .tag("consumer", consumer)
                        .register(registry);
            }
        }
    }

    private static double lag(Engine engine, String consumer) {
        try {
            return engine.report().trouble() != null
                    ? Double.NaN
                    : engine.durableConsumers().list().stream()
                            .filter(status -> status.name().equals(consumer))
                            .mapToDouble(status -> (double) status.lag())
                            .findFirst()
                            .orElse(Double.NaN);
        } catch (DataAccessException unreachable) {
            return Double.NaN;
        }
    }
}

package dev.observer.internal.actuator;

import dev.observer.DurableConsumers;
import dev.observer.internal.engine.Engine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** Shows each DataSource's tables, their layouts and its consumers. */
@Endpoint(id = "observer")
public final class ObserverEndpoint {
    private final Supplier<List<Engine>> engines;

    public ObserverEndpoint(Supplier<List<Engine>> engines) {
        this.engines = engines;
    }

    @ReadOperation
    public Map<String, Object> observer() {
        Map<String, Object> all = new LinkedHashMap<>();
        for (Engine engine : engines.get()) {
            Map<String, Object> tables = new TreeMap<>();
            engine.report()
                    .layouts()
                    .forEach(layout -> tables.put(
                            layout.table().toString(),
                            Map.of(
                                    "columns",
                                    layout.columns(),
                                    "key",
                                    layout.keyColumns(),
                                    "keysOnly",
                                    layout.keysOnly())));
            all.put(
                    engine.name(),
                    Map.of(
                            "tables",
                            tables,
                            "consumers",
                            describe(engine.durableConsumers().list())));
        }
        return all;
    }

    static Map<String, Object> describe(List<DurableConsumers.Status> consumers) {
        Map<String, Object> all = new LinkedHashMap<>();
        for (DurableConsumers.Status consumer : consumers) {
            all.put(
                    consumer.name(),
                    Map.of(
                            "state",
                            consumer.state().name(),
                            "reason",
                            Objects.requireNonNullElse(consumer.reason(), ""),
                            "lag",
                            consumer.lag(),
                            "deadLetters",
                            consumer.deadLetters()));
        }
        return all;
    }
}

package dev.observer.internal.actuator;

import dev.observer.internal.engine.Engine;
import dev.observer.internal.relay.RelayStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;
import org.springframework.lang.Nullable;

/** Shows each DataSource's tables and consumers, and acts on a consumer. {@link ObserverWebEndpoint} adapts it to HTTP. */
@Endpoint(id = "observer", defaultAccess = Access.READ_ONLY)
@SuppressWarnings("deprecation") // Boot 3 takes only Spring's own @Nullable to mean that a parameter is optional.
public final class ObserverEndpoint implements EnvironmentAware {

    private static final String PROPERTIES = "management.endpoint.observer.";

    private final Supplier<List<Engine>> engines;
    private Show showValues = Show.NEVER;
    private Set<String> roles = Set.of();

    public ObserverEndpoint(Supplier<List<Engine>> engines) {
        this.engines = engines;
    }

    @Override
    public void setEnvironment(Environment environment) {
        Binder binder = Binder.get(environment);
        showValues = binder.bind(PROPERTIES + "show-values", Show.class).orElseGet(() -> Show.NEVER);
        roles = binder.bind(PROPERTIES + "roles", Bindable.setOf(String.class)).orElseGet(Set::of);
    }

    @ReadOperation
    public Map<String, Object> observer() {
        Map<String, Object> all = new LinkedHashMap<>();
        for (Engine engine : engines.get()) {
            String problem = engine.status().problem();
            if (problem != null && engine.lifecycle().isWaiting()) {
                all.put(
                        engine.name(),
                        Map.of("tables", Map.of(), "consumers", Descriptions.of(List.of()), "trouble", problem));
                continue;
            }
            Map<String, Object> tables = new TreeMap<>();
            engine.status()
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
            Map<String, Object> shown = new LinkedHashMap<>();
            shown.put("tables", tables);
            shown.put("consumers", Descriptions.of(engine.durableConsumers().listWithoutWaiting()));
            RelayStatus relay = engine.status().relay();
            if (relay != null) {
                shown.put("relay", Relays.describe(relay, tables.keySet()));
            }
            all.put(engine.name(), shown);
        }
        return all;
    }

    /** As in Boot's {@code env} endpoint, whoever can reach JMX counts as authorized. */
    @ReadOperation
    public Map<String, ?> consumer(
            @Selector String consumer, @Nullable String afterId, @Nullable String limit, @Nullable String dataSource) {
        return find(consumer, dataSource).describe(afterId, limit, showValues.isShown(true));
    }

    @WriteOperation
    public Map<String, ?> act(
            @Selector String consumer,
            @Nullable String action,
            @Nullable String id,
            @Nullable String from,
            @Nullable String tables,
            @Nullable String dataSource) {
        return find(consumer, dataSource).act(action, id, from, tables);
    }

    @DeleteOperation
    public Map<String, ?> remove(@Selector String consumer, @Nullable String dataSource) {
        find(consumer, dataSource).remove();
        return Map.of("removed", consumer);
    }

    ConsumerOperations find(String consumer, @Nullable String dataSource) {
        return ConsumerOperations.find(engines.get(), consumer, dataSource);
    }

    boolean showsValuesTo(SecurityContext user) {
        return showValues.isShown(user, roles);
    }
}

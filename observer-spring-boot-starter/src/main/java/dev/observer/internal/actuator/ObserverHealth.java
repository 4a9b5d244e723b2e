package dev.observer.internal.actuator;

import dev.observer.DurableConsumers;
import dev.observer.internal.durable.Warning;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.engine.EngineStatus;
import dev.observer.internal.relay.RelayStatus;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.util.ClassUtils;

/** The health indicator. It is a proxy, because its interface is in another package in Boot 4 than in Boot 3. */
public final class ObserverHealth {
    private static final List<String> PACKAGES =
            List.of("org.springframework.boot.health.contributor.", "org.springframework.boot.actuate.health.");

    private ObserverHealth() {}

    /** Boot's {@code HealthIndicator}, if the application has it. */
    public static Optional<Class<?>> type(@Nullable ClassLoader classes) {
        return PACKAGES.stream()
                .map(name -> name + "HealthIndicator")
                .filter(name -> ClassUtils.isPresent(name, classes))
                .findFirst()
                .map(name -> ClassUtils.resolveClassName(name, classes));
    }

    public static Object create(Class<?> type, Supplier<List<Engine>> engines) {
        return Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> switch (method.getName()) {
                    case "toString" -> "Observer's health";
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "equals" -> proxy == arguments[0];
                    default ->
                        method.isDefault()
                                ? InvocationHandler.invokeDefault(proxy, method, arguments)
                                : health(method.getReturnType(), engines.get());
                });
    }

    private static Object health(Class<?> health, List<Engine> engines) throws ReflectiveOperationException {
        Map<String, Object> details = new LinkedHashMap<>();
        Set<String> statuses = new HashSet<>();
        engines.forEach(engine -> details.put(engine.name(), check(engine, statuses)));
        // Boot leaves a status of our own out of the total, so a paused consumer takes no instance out of service.
        String status = statuses.contains("DOWN") ? "DOWN" : statuses.contains("DEGRADED") ? "DEGRADED" : "UP";
        Object builder = health.getMethod("status", String.class).invoke(null, status);
        builder.getClass().getMethod("withDetails", Map.class).invoke(builder, details);
        return builder.getClass().getMethod("build").invoke(builder);
    }

    private static Map<String, Object> check(Engine engine, Set<String> statuses) {
        EngineStatus report = engine.status();
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("capturing", report.capturing());
        details.put("lag", report.waiting());
        RelayStatus relay = engine.status().relay();
        if (relay != null) {
            details.put("relay", Relays.describe(relay));
        }
        Set<String> stalled = report.stalledListeners();
        if (!stalled.isEmpty()) {
            details.put("stalled", stalled);
            statuses.add("DEGRADED");
        }
        String problem = report.problem();
        List<String> unheard = problem == null ? report.unheardTables() : List.of();
        if (!unheard.isEmpty()) {
            details.put("unheard", unheard);
            statuses.add("DEGRADED");
        }
        try {
            List<DurableConsumers.Status> consumers = problem == null && report.capturing()
                    ? engine.durableConsumers().listWithoutWaiting()
                    : List.of();
            details.put("consumers", Descriptions.of(consumers));
            if (consumers.stream()
                    .anyMatch(consumer -> consumer.state() != DurableConsumers.State.ACTIVE
                            || (consumer.reason() != null && !Warning.isNotice(consumer.reason()))
                            || consumer.deadLetters() > 0
                            || consumer.stalled()
                            || report.isUnattended(consumer))) {
                statuses.add("DEGRADED");
            }
        } catch (DataAccessException unreachable) {
            problem = "the log cannot be read";
        }
        if (problem != null) {
            details.put("trouble", problem);
            statuses.add("DOWN");
        }
        return details;
    }
}

package dev.observer.autoconfigure;

import dev.observer.internal.config.Retry;
import dev.observer.internal.config.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How durable consumers' failures are retried.
 *
 * @param initialDelay Wait after the first failure. It doubles with each further one.
 * @param maxDelay Longest wait between two attempts.
 * @param maxAttempts Attempts after which a change or a message is parked. By default it is retried for ever.
 * @param consumers Other values, by the name of a consumer.
 */
record RetryProperties(
        @DefaultValue("1s") Duration initialDelay,
        @DefaultValue("1m") Duration maxDelay,
        @Nullable Integer maxAttempts,
        @DefaultValue Map<String, Own> consumers) {
    record Own(
            @Nullable Duration initialDelay,
            @Nullable Duration maxDelay,
            @Nullable Integer maxAttempts) {}

    Settings.Retries toRetries() {
        Retry defaults = Retry.of("observer.retry", initialDelay, maxDelay, maxAttempts);
        Map<String, Retry> byName = new HashMap<>();
        consumers.forEach((name, own) -> byName.put(
                name,
                Retry.of(
                        "observer.retry.consumers." + name,
                        Objects.requireNonNullElse(own.initialDelay(), initialDelay),
                        Objects.requireNonNullElse(own.maxDelay(), maxDelay),
                        own.maxAttempts() != null ? own.maxAttempts() : maxAttempts)));
        return new Settings.Retries(defaults, byName);
    }
}

package dev.observer.internal.config;

import dev.observer.internal.selection.Selection;
import dev.observer.internal.support.ConfigurationException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.util.PatternMatchUtils;

/** The settings of one observer, checked. {@code docs/configuration.md} says what each means. */
public record Settings(
        Selection selection,
        String prefix,
        Duration pollInterval,
        Duration schemaCheckInterval,
        Delivery delivery,
        Log log,
        boolean mayInstall,
        PostgresSettings postgres,
        Timestamps timestamps,
        Durability sqliteDurability,
        OtherWriters otherWriters,
        Consuming consuming,
        boolean tracing,
        MysqlSettings mysql,
        Retries retries) {

    private static final Pattern PREFIX = Pattern.compile("[a-z_][a-z0-9_]{0,24}");
    private static final Pattern RESERVED = Pattern.compile("(pg|sqlite)(_.*)?|public|information_schema");

    public Settings {
        if (!PREFIX.matcher(prefix).matches()) {
            throw new ConfigurationException(
                    "observer.prefix is \"" + prefix + "\", which cannot name a schema or start a table's name.",
                    "Use at most 25 lower-case letters, digits and underscores, and do not start with a digit.");
        }
        if (RESERVED.matcher(prefix).matches()) {
            throw new ConfigurationException(
                    "observer.prefix is \"" + prefix + "\", a name that belongs to the database itself.",
                    "Choose another, such as \"observer\".");
        }
        requirePositive("observer.poll-interval", pollInterval);
        requirePositive("observer.schema-check-interval", schemaCheckInterval);
    }

    /** With the defaults of the starter's properties. */
    public static Settings defaults(Selection selection, String prefix) {
        Retry retry = new Retry(Duration.ofSeconds(1), Duration.ofMinutes(1), 0);
        return new Settings(
                selection,
                prefix,
                Duration.ofMillis(250),
                Duration.ofSeconds(2),
                new Delivery(1000, 32L << 20, 1L << 30),
                new Log(Duration.ofHours(1), Duration.ofDays(30)),
                true,
                PostgresSettings.DEFAULT,
                new Timestamps(new Timestamps.Columns("updated_at", "created_at"), Map.of(), Timestamps.Format.TEXT),
                Durability.AUTO,
                OtherWriters.AUTO,
                new Consuming(List.of(), Duration.ofMinutes(1)),
                false,
                MysqlSettings.DEFAULT,
                new Retries(retry, Map.of()));
    }

    public Retry retry(String consumer) {
        return retries.byConsumer().getOrDefault(consumer, retries.defaults());
    }

    public record Retries(Retry defaults, Map<String, Retry> byConsumer) {}

    /** The sizes are in bytes. */
    public record Delivery(int maxBatchSize, long bufferSize, long spillSize) {

        public Delivery {
            requireAtLeast("observer.delivery.max-batch-size", maxBatchSize, 1);
            requireAtLeast("observer.delivery.buffer-size", bufferSize, 1);
            requireAtLeast("observer.delivery.spill-size", spillSize, 0);
        }
    }

    /**
     * Which durable consumers this instance leaves to others, and when a listener counts as hung.
     *
     * @param excluded names, in which {@code *} stands for any characters
     */
    public record Consuming(List<String> excluded, Duration stalledAfter) {

        public Consuming {
            requirePositive("observer.consumers.stalled-after", stalledAfter);
        }

        public boolean excludes(String consumer) {
            return excluded.stream().anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, consumer));
        }
    }

    /** How long a stored log keeps its entries. */
    public record Log(Duration retention, Duration maxAge) {

        public Log {
            requirePositive("observer.log.retention", retention);
            requirePositive("observer.log.max-age", maxAge);
        }

        /** How often to prune, and to renew claims. */
        public Duration maintenanceInterval() {
            return Collections.min(List.of(retention.dividedBy(4).plusMillis(1), Duration.ofSeconds(30)));
        }
    }

    static void requirePositive(String property, Duration value) {
        if (value.toMillis() < 1) {
            throw new ConfigurationException(
                    property + " is " + value.toMillis() + "ms, but it must be a positive time.",
                    "Set it to 1ms or more, or remove it to get the default.");
        }
    }

    public static void requireAtLeast(String property, long value, long least) {
        if (value < least) {
            throw new ConfigurationException(
                    property + " is " + value + ", which is too small.",
                    "Set it to " + least + " or more, or remove it to get the default.");
        }
    }
}

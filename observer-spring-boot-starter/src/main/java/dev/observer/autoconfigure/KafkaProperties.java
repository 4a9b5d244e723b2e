package dev.observer.autoconfigure;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.messaging.Messaging;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.ClassUtils;

/**
 * The relay to Kafka.
 *
 * @param enabled Whether to send row changes and outbox messages to Kafka, with the application's producer settings.
 * @param topicPrefix Start of every topic's name.
 * @param tables Tables whose changes are sent. By default those in observer.tables.
 * @param snapshot Whether the existing rows are sent first, and again after a gap.
 * @param messages Whether outbox messages are sent.
 * @param truncateEvents Whether a truncate is sent as a record with "op": "t", besides its tombstones.
 */
record KafkaProperties(
        @DefaultValue("false") boolean enabled,
        @DefaultValue("observer") String topicPrefix,
        @DefaultValue List<String> tables,
        @DefaultValue("false") boolean snapshot,
        @DefaultValue("true") boolean messages,
        @DefaultValue("true") boolean truncateEvents) {
    Optional<ConsumerSpec> rowConsumer(Settings settings) {
        List<TablePattern> named = TablePattern.parseAll("observer.kafka.tables", tables);
        List<TableFilter> wanted =
                named.isEmpty() ? settings.selection().wanted() : List.of(new TableFilter(named, List.of()));
        return enabled && !wanted.isEmpty()
                ? Optional.of(new ConsumerSpec(ConsumerSpec.Kind.KAFKA, "kafka.rows", wanted, snapshot))
                : Optional.empty();
    }

    Optional<ConsumerSpec> messageConsumer(Settings settings) {
        return enabled && messages
                ? Optional.of(new ConsumerSpec(
                        ConsumerSpec.Kind.KAFKA, "kafka.messages", List.of(Messaging.outboxTables(settings)), true))
                : Optional.empty();
    }

    void check(@Nullable ClassLoader classes) {
        if (enabled && !ClassUtils.isPresent("org.springframework.kafka.core.ProducerFactory", classes)) {
            throw new ConfigurationException(
                    "observer.kafka.enabled is true, but the application lacks spring-kafka.",
                    "Add it to the dependencies.");
        }
        if (!topicPrefix.matches("[A-Za-z0-9._-]{1,48}")) {
            throw new ConfigurationException(
                    "observer.kafka.topic-prefix is \"" + topicPrefix + "\", which cannot start a topic's name.",
                    "Use at most 48 letters, digits, dots, dashes and underscores.");
        }
    }
}

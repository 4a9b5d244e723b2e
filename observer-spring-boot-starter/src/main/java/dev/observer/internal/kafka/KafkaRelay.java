package dev.observer.internal.kafka;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.dialect.JsonText;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.listener.ListenerMethods;
import dev.observer.internal.durable.listener.ListenerSink;
import dev.observer.internal.messaging.Messaging;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.support.ConfigurationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.kafka.core.ProducerFactory;

/** Makes the sinks that send to Kafka, with the application's producer settings. */
public final class KafkaRelay implements AutoCloseable {
    static final String ID_HEADER = "observer-id";

    private final Map<String, Object> producerSettings;
    private final String topicPrefix;
    private final Settings settings;
    private final List<KafkaSender> senders = new CopyOnWriteArrayList<>();

    public KafkaRelay(BeanFactory beans, String topicPrefix, Settings settings) {
        ProducerFactory<?, ?> factory =
                beans.getBeanProvider(ProducerFactory.class).getIfUnique();
        if (factory == null) {
            throw new ConfigurationException(
                    "observer.kafka.enabled is true, but the application has no ProducerFactory bean, or several and no primary one.",
                    "Add Boot's Kafka starter, or define one.");
        }
        this.producerSettings = factory.getConfigurationProperties();
        this.topicPrefix = topicPrefix;
        this.settings = settings;
    }

    public Function<Events, Sink> rows(ConsumerSpec spec) {
        return sink(spec, TableFilter.ANY, sender -> new RowRelay(sender, topicPrefix));
    }

    public Function<Events, Sink> messages(ConsumerSpec spec, Messaging messaging) {
        return sink(
                spec,
                Messaging.outboxTables(settings),
                sender -> messaging.feed(
                        message -> {
                            // The body becomes part of the envelope, so it must be one JSON value and no more.
                            messaging.format().read(message, Object.class);
                            Map<String, String> headers = new HashMap<>(message.trace());
                            headers.put(ID_HEADER, message.id());
                            sender.send(
                                    topicPrefix + "." + message.type(),
                                    JsonText.of(
                                            message.key() != null
                                                    ? Map.of("key", message.key())
                                                    : Map.of("id", message.id())),
                                    Envelopes.of(message),
                                    headers);
                        },
                        sender::awaitAcknowledgements));
    }

    private Function<Events, Sink> sink(
            ConsumerSpec spec, TableFilter tables, Function<KafkaSender, Listener> listeners) {
        KafkaSender sender = new KafkaSender(producerSettings, spec.name());
        senders.add(sender);
        return events -> new ListenerSink(
                spec,
                ListenerMethods.of(
                        events,
                        tables,
                        () -> {
                            sender.forget();
                            return listeners.apply(sender);
                        },
                        ListenerMethods.Unit.BATCH),
                settings);
    }

    @Override
    public void close() {
        senders.forEach(KafkaSender::close);
    }
}

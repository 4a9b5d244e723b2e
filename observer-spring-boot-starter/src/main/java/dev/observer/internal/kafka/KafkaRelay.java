package dev.observer.internal.kafka;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.dialect.JsonText;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.durable.listener.ListenerMethods;
import dev.observer.internal.durable.listener.ListenerSink;
import dev.observer.internal.messaging.Messaging;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.support.ConfigurationException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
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

    public Function<Events, Sink> rows(ConsumerSpec spec, boolean truncateEvents) {
        KafkaSender sender = sender(spec);
        return events -> {
            AtomicReference<RelaySession> session = new AtomicReference<>();
            Supplier<Listener> relays = () -> new RowRelay(
                    sender,
                    requireNonNull(session.get()),
                    new RowRelay.Options(
                            topicPrefix, events.naming().defaultSchema(), spec.snapshot(), truncateEvents));
            return new ListenerSink(spec, methods(events, TableFilter.ANY, sender, relays), settings) {
                @Override
                public void prepare(SinkContext context) throws SQLException {
                    session.set(new RelaySession(context.forListener()));
                    super.prepare(context);
                }
            };
        };
    }

    public Function<Events, Sink> messages(ConsumerSpec spec, Messaging messaging) {
        KafkaSender sender = sender(spec);
        Supplier<Listener> feeds = () -> messaging.feed(
                message -> {
                    // The body becomes part of the envelope, so it must be one JSON value and no more.
                    messaging.format().read(message, Object.class);
                    Map<String, String> headers = new HashMap<>(message.trace());
                    headers.put(ID_HEADER, message.id());
                    sender.send(
                            TopicNames.legal(topicPrefix + "." + message.type()),
                            JsonText.of(
                                    message.key() != null ? Map.of("key", message.key()) : Map.of("id", message.id())),
                            Envelopes.of(message),
                            headers);
                },
                sender::awaitAcknowledgements);
        return events ->
                new ListenerSink(spec, methods(events, Messaging.outboxTables(settings), sender, feeds), settings);
    }

    private KafkaSender sender(ConsumerSpec spec) {
        KafkaSender sender = new KafkaSender(producerSettings, spec.name());
        senders.add(sender);
        return sender;
    }

    private static ListenerMethods methods(
            Events events, TableFilter tables, KafkaSender sender, Supplier<Listener> listeners) {
        return ListenerMethods.of(
                events,
                tables,
                () -> {
                    sender.forget();
                    return listeners.get();
                },
                ListenerMethods.Unit.BATCH);
    }

    @Override
    public void close() {
        senders.forEach(KafkaSender::close);
    }
}

package dev.observer.autoconfigure;

import dev.observer.Subscription;
import dev.observer.internal.codec.Adapters;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.listener.Transactions;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.kafka.KafkaRelay;
import dev.observer.internal.listener.ListenerScanner;
import dev.observer.internal.listener.MessageListeners;
import dev.observer.internal.messaging.MessageFormat;
import dev.observer.internal.messaging.Messaging;
import dev.observer.internal.messaging.Receivers;
import java.util.List;
import java.util.function.Function;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Connects the message listeners and the Kafka relay to the engine that messages belong to. */
final class MessageWiring {
    private final ConfigurableListableBeanFactory beans;
    private final ListenerScanner scanner;
    private final KafkaProperties kafka;
    private final Settings settings;
    private final MessageFormat format;
    private Runnable closing = () -> {};

    MessageWiring(
            ConfigurableListableBeanFactory beans,
            ListenerScanner scanner,
            ObserverProperties properties,
            Settings settings) {
        this.beans = beans;
        this.scanner = scanner;
        this.kafka = properties.kafka();
        this.settings = settings;
        this.format = new MessageFormat(
                () -> Adapters.codec(beans, beans.getBeanClassLoader()),
                () -> Adapters.tracing(beans, beans.getBeanClassLoader()),
                properties.messaging().maxSize().toBytes());
        kafka.check(beans.getBeanClassLoader());
    }

    Messaging messaging(Engine engine) {
        return new Messaging(engine.messageTables(), settings, format);
    }

    boolean hasListeners() {
        MessageListeners listeners = scanner.messageListeners();
        return kafka.enabled()
                || !listeners.outbox().isEmpty()
                || !listeners.inbox().isEmpty();
    }

    /** Needs no bean, so it can come before the first migration. */
    void declare(Engine engine) {
        MessageListeners listeners = scanner.messageListeners();
        if (!listeners.outbox().isEmpty()) {
            engine.registrations().observe(Messaging.outboxTables(settings));
        }
        listeners.consumers(settings).forEach(engine.registrations()::declare);
        if (!listeners.inbox().isEmpty()) {
            engine.registrations().declare(Messaging.inboxConsumer(settings));
        }
        kafka.rowConsumer(settings).ifPresent(engine.registrations()::declare);
        kafka.messageConsumer(settings).ifPresent(engine.registrations()::declare);
    }

    void attach(Engine engine, Function<String, Transactions> transactions) {
        if (!hasListeners()) {
            return;
        }
        declare(engine);
        format.requireCodec();
        MessageListeners listeners = scanner.messageListeners();
        listeners.requireInvocable();
        Messaging messaging = messaging(engine);
        List<Receivers.Receiver> outbox = listeners.outbox();
        if (outbox.stream().anyMatch(method -> method.durable().isEmpty())) {
            engine.registrations().listen(Messaging.outboxTables(settings), messaging.live(outbox, engine.liveCalls()));
        }
        for (ConsumerSpec consumer : listeners.consumers(settings)) {
            engine.registrations()
                    .attach(
                            consumer.name(),
                            messaging.durable(
                                    consumer,
                                    outbox,
                                    kafka.messageConsumer(settings).isPresent(),
                                    listeners.outboxConcurrency(consumer.name())));
        }
        if (!listeners.inbox().isEmpty()) {
            Sink sink = messaging.inboxSink(
                    listeners.inbox(), transactions.apply("An @InboxListener"), listeners.inboxConcurrency());
            engine.registrations().attach(Messaging.INBOX, events -> sink);
        }
        if (kafka.enabled()) {
            KafkaRelay relay = new KafkaRelay(beans, kafka.topicPrefix(), settings);
            closing = relay::close;
            kafka.rowConsumer(settings)
                    .ifPresent(consumer -> engine.registrations()
                            .attach(consumer.name(), relay.rows(consumer, kafka.truncateEvents())));
            kafka.messageConsumer(settings)
                    .ifPresent(consumer ->
                            engine.registrations().attach(consumer.name(), relay.messages(consumer, messaging)));
        }
    }

    /** For live listeners that come and go while the engine runs. */
    Subscription subscribe(Engine engine, List<Receivers.Receiver> outbox) {
        format.requireCodec();
        return engine.registrations()
                .subscribe(Messaging.outboxTables(settings), messaging(engine).live(outbox, engine.liveCalls()));
    }

    /** Closes the Kafka producers. Each opens again with its next record. */
    void close() {
        closing.run();
    }
}

package dev.observer.internal.messaging;

import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Concurrency;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.delivery.LiveCalls;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.listener.ListenerMethods;
import dev.observer.internal.durable.listener.ListenerSink;
import dev.observer.internal.durable.listener.Parallelism;
import dev.observer.internal.durable.listener.Transactions;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.state.InboxTable;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Puts the outbox and the inbox of one database together from the pipeline's parts. */
public final class Messaging {
    /** The inbox's consumer. */
    public static final String INBOX = InboxTable.CONSUMER;

    private static final Log LOG = LogFactory.getLog(Messaging.class);
    private static final int MOST_REPORTED = 100;

    private final MessageTables tables;
    private final Settings settings;
    private final MessageFormat format;

    public Messaging(MessageTables tables, Settings settings, MessageFormat format) {
        this.tables = tables;
        this.settings = settings;
        this.format = format;
    }

    public static TableFilter outboxTables(Settings settings) {
        return MessageTables.filter(settings.prefix(), MessageTable.OUTBOX, MessageTable.LATEST);
    }

    public static ConsumerSpec inboxConsumer(Settings settings) {
        return new ConsumerSpec(
                ConsumerSpec.Kind.INBOX,
                INBOX,
                List.of(MessageTables.filter(settings.prefix(), MessageTable.INBOX)),
                false);
    }

    /** What to run now and then, wherever messages are stored. */
    public static Callable<?> pruning(MessageTables tables, Settings settings) {
        return new MessagePruning(tables, settings)::run;
    }

    /** {@code dataSource} is the one that the application's transactions use, and {@code jta} whether those are JTA's. */
    public Outbox outbox(DataSource dataSource, Supplier<Boolean> jta) {
        tables.use(outboxTables(settings));
        return new JdbcOutbox(new CallersConnection(dataSource, tables, jta), format);
    }

    public Inbox inbox(DataSource dataSource, Supplier<Boolean> jta) {
        tables.use(inboxConsumer(settings).tables().get(0));
        return new JdbcInbox(new CallersConnection(dataSource, tables, jta), tables, format);
    }

    public Sink inboxSink(List<Receivers.Receiver> methods, Transactions transactions, Concurrency concurrency) {
        return new InboxSink(new Receivers(methods, format), transactions, settings.retry(INBOX), concurrency);
    }

    /** Hands every message to {@code receiver}, and runs {@code flush} before a cursor moves past any. */
    public Listener feed(Consumer<Message> receiver, Runnable flush) {
        return new MessageFeed(tables, receiver, flush);
    }

    /** The live ones among all outbox methods. One that fails is reported, and the others are still called. */
    public Listener live(List<Receivers.Receiver> methods, LiveCalls liveCalls) {
        Receivers receivers = new Receivers(methods, format);
        Set<String> reported = new HashSet<>();
        Listener feed = feed(
                message -> {
                    if (!receivers.declares(message)) {
                        if (reported.size() < MOST_REPORTED && reported.add(message.type())) {
                            LOG.warn("No listener on this instance declares the message type " + message.type() + ".");
                        }
                        return;
                    }
                    for (Receivers.Receiver receiver : receivers.of(message)) {
                        try {
                            if (receiver.durable().isEmpty() && liveCalls.admitCall()) {
                                receivers.call(receiver, message);
                            }
                        } catch (RuntimeException | Error failure) {
                            liveCalls.failed(receiver.description(), message, failure);
                        }
                    }
                },
                () -> {});
        return new OutageTolerantFeed(feed, liveCalls);
    }

    /** Those of one durable name. With {@code relayed}, a type that no method declares has a taker all the same. */
    public Function<Events, Sink> durable(
            ConsumerSpec spec, List<Receivers.Receiver> methods, boolean relayed, Concurrency concurrency) {
        Receivers receivers = new Receivers(methods, format);
        Consumer<Message> receiver = message -> {
            if (!relayed || receivers.declares(message)) {
                receivers.of(message).stream()
                        .filter(method -> method.durable().equals(spec.name()))
                        .forEach(method -> receivers.call(method, message));
            }
        };
        return events -> new ListenerSink(
                spec,
                ListenerMethods.of(
                        events, outboxTables(settings), () -> feed(receiver, () -> {}), ListenerMethods.Unit.EVENT),
                new Parallelism(concurrency, Messaging::keysOf, events),
                settings);
    }

    /** A message with no key waits for no other. */
    private static Set<Object> keysOf(RowChange change) {
        Row row = change.after();
        Object key = row == null ? null : row.get("key");
        return key == null ? Set.of() : Set.of(key);
    }

    public MessageFormat format() {
        return format;
    }
}

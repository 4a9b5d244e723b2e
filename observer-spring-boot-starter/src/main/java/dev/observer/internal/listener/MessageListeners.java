package dev.observer.internal.listener;

import dev.observer.Position;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Concurrency;
import dev.observer.internal.messaging.Messaging;
import dev.observer.internal.messaging.Receivers;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.messaging.Envelope;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.OutboxListener;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.core.env.Environment;

/** The {@code @OutboxListener} and {@code @InboxListener} methods, checked. */
public final class MessageListeners {
    private final List<BeanMethod> outbox;
    private final List<BeanMethod> inbox;
    private final Environment environment;

    MessageListeners(List<BeanMethod> outbox, List<BeanMethod> inbox, Environment environment) {
        this.outbox = outbox;
        this.inbox = inbox;
        this.environment = environment;
    }

    public List<Receivers.Receiver> outbox() {
        return outbox.stream()
                .map(method -> receiver(
                        "@OutboxListener",
                        method,
                        durable(method),
                        !durable(method).isEmpty()))
                .toList();
    }

    public List<Receivers.Receiver> inbox() {
        return inbox.stream()
                .map(method -> receiver("@InboxListener", method, "", true))
                .toList();
    }

    public void requireInvocable() {
        outbox.forEach(this::outboxCalls);
        outbox.forEach(method -> method.requireInvocable(!durable(method).isEmpty()));
        inbox.forEach(method -> method.requireInvocable(true));
    }

    /** One for each durable name among the outbox's listeners. */
    public List<ConsumerSpec> consumers(Settings settings) {
        Map<String, Optional<Position>> starts = new TreeMap<>();
        for (BeanMethod method : outbox) {
            Optional<Position> after = after(method);
            if (!durable(method).isEmpty()) {
                starts.merge(durable(method), after, (first, second) -> first.or(() -> second));
            }
        }
        return starts.entrySet().stream()
                .map(start -> ConsumerSpec.ofUser(
                        ConsumerSpec.Kind.OUTBOX,
                        start.getKey(),
                        List.of(Messaging.outboxTables(settings)),
                        true,
                        start.getValue().orElse(null)))
                .toList();
    }

    public Concurrency outboxConcurrency(String name) {
        return ConcurrencyAttribute.agreed(
                outbox.stream()
                        .filter(method -> durable(method).equals(name))
                        .map(this::outboxCalls)
                        .toList(),
                "durable listener \"" + name + "\"",
                environment);
    }

    private int outboxCalls(BeanMethod method) {
        return ConcurrencyAttribute.parse(
                method.annotation(OutboxListener.class).concurrency(),
                "@OutboxListener",
                method,
                !durable(method).isEmpty(),
                environment);
    }

    public Concurrency inboxConcurrency() {
        return ConcurrencyAttribute.agreed(
                inbox.stream()
                        .map(method -> ConcurrencyAttribute.parse(
                                method.annotation(InboxListener.class).concurrency(),
                                "@InboxListener",
                                method,
                                true,
                                environment))
                        .toList(),
                "the inbox",
                environment);
    }

    private String durable(BeanMethod method) {
        return environment.resolveRequiredPlaceholders(
                method.annotation(OutboxListener.class).durable());
    }

    private Optional<Position> after(BeanMethod method) {
        String text = environment.resolveRequiredPlaceholders(
                method.annotation(OutboxListener.class).after());
        String origin = "@OutboxListener method " + ChangeListenerMethod.describe(method.method());
        if (!text.isEmpty() && durable(method).isEmpty()) {
            throw new ConfigurationException(
                    origin + " has a position to start after, which only a durable listener can have.",
                    "Give it a name, as in durable = \"mail\".");
        }
        try {
            return text.isEmpty() ? Optional.empty() : Optional.of(Position.parse(text));
        } catch (IllegalArgumentException malformed) {
            throw new ConfigurationException(
                    origin + " is to start after \"" + text + "\", which is not a position.",
                    "Give what Position.toString() returned.");
        }
    }

    private static Receivers.Receiver receiver(String annotation, BeanMethod method, String name, boolean durable) {
        String description = annotation + " method " + ChangeListenerMethod.describe(method.method());
        Class<?>[] parameters = Arrays.copyOf(method.method().getParameterTypes(), method.parameterCount());
        if (parameters.length != 1 && (parameters.length != 2 || parameters[1] != Envelope.class)) {
            throw new ConfigurationException(
                    description + " has parameters that no message can fill.",
                    "Give it the message's type, and if you like an Envelope after that.");
        }
        return new Receivers.Receiver(
                description,
                name,
                method.parameter().getType(),
                (message, envelope) ->
                        method.invoke(durable, Arrays.copyOf(new Object[] {message, envelope}, parameters.length)));
    }
}

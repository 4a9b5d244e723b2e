package dev.observer.internal.messaging;

import static java.util.Objects.requireNonNull;

import dev.observer.NonRetryableException;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.messaging.Envelope;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.springframework.core.ResolvableType;

/** Listener methods by the type names that they declare. No other class is ever instantiated for a stored message. */
public final class Receivers {
    private final MessageFormat format;
    private final Map<String, Class<?>> classes = new HashMap<>();
    private final Map<String, List<Receiver>> byType = new HashMap<>();

    /** A listener method. {@code durable} is empty for a live one. */
    public record Receiver(String description, String durable, Type type, BiConsumer<Object, Envelope> method) {}

    public Receivers(List<Receiver> receivers, MessageFormat format) {
        this.format = format;
        for (Receiver receiver : receivers) {
            TypeNames.declaredBy(ResolvableType.forType(receiver.type()).toClass(), receiver.description())
                    .distinct()
                    .forEach(type -> {
                        String name = TypeNames.of(type);
                        Class<?> other = classes.putIfAbsent(name, type);
                        if (other != null && other != type) {
                            throw new ConfigurationException(
                                    other.getName() + " and " + type.getName() + " both have the message type \"" + name
                                            + "\".",
                                    "Give one another @MessageType.");
                        }
                        byType.computeIfAbsent(name, key -> new ArrayList<>()).add(receiver);
                    });
        }
    }

    /** The methods that take the message, of which there is at least one. */
    List<Receiver> of(Message message) {
        List<Receiver> receivers = byType.get(message.type());
        if (receivers == null) {
            throw new NonRetryableException("No listener declares the message type " + message.type() + ".");
        }
        return receivers;
    }

    boolean declares(Message message) {
        return byType.containsKey(message.type());
    }

    /** Each method gets an object of its own, since a message need not be immutable. */
    void call(Receiver receiver, Message message) {
        Object content =
                format.read(message, DeclaredTypes.of(requireNonNull(classes.get(message.type())), receiver.type()));
        format.tracing()
                .continuing(
                        message.trace(), message.type(), () -> receiver.method().accept(content, message));
    }
}

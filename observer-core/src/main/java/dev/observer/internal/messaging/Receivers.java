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
                        List<Receiver> others = byType.computeIfAbsent(name, key -> new ArrayList<>());
                        others.forEach(earlier -> requireSameArguments(type, earlier, receiver));
                        others.add(receiver);
                    });
        }
    }

    /** A message that holds nothing of its type argument, such as an empty batch, would be given to both. */
    private static void requireSameArguments(Class<?> type, Receiver one, Receiver other) {
        Type first = DeclaredTypes.of(type, one.type());
        Type second = DeclaredTypes.of(type, other.type());
        if (TypeArguments.exclude(first, second)) {
            throw new ConfigurationException(
                    one.description() + " takes " + first.getTypeName() + " and " + other.description() + " takes "
                            + second.getTypeName()
                            + ", but Java erases type arguments, so their messages cannot always be told apart.",
                    "Give each a record of its own.");
        }
    }

    /** The methods that take the message, of which there is at least one. */
    List<Receiver> of(Message message) {
        List<Receiver> receivers = taking(message);
        if (receivers.isEmpty()) {
            throw new NonRetryableException("No listener declares the message type " + message.type()
                    + (byType.containsKey(message.type()) ? " with the type arguments of this message." : "."));
        }
        return receivers;
    }

    boolean declares(Message message) {
        return !taking(message).isEmpty();
    }

    private List<Receiver> taking(Message message) {
        List<Receiver> receivers = byType.getOrDefault(message.type(), List.of());
        return message.typeArguments().isEmpty()
                ? receivers
                : receivers.stream()
                        .filter(receiver -> TypeArguments.fit(message.typeArguments(), typeFor(receiver, message)))
                        .toList();
    }

    private Type typeFor(Receiver receiver, Message message) {
        return DeclaredTypes.of(requireNonNull(classes.get(message.type())), receiver.type());
    }

    /** Each method gets an object of its own, since a message need not be immutable. */
    void call(Receiver receiver, Message message) {
        Object content = format.read(message, typeFor(receiver, message));
        format.tracing()
                .continuing(
                        message.trace(), message.type(), () -> receiver.method().accept(content, message));
    }
}

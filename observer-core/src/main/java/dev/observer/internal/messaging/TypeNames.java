package dev.observer.internal.messaging;

import dev.observer.internal.support.ConfigurationException;
import dev.observer.messaging.MessageType;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names under which messages are stored. */
final class TypeNames {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_.$-]{1,200}");

    private TypeNames() {}

    static String of(Class<?> type) {
        Class<?> named = type.getSuperclass() != null && type.getSuperclass().isEnum() ? type.getSuperclass() : type;
        String name = nameOf(named);
        if (named.isAnonymousClass()
                || named.isHidden()
                || Map.class.isAssignableFrom(named)
                || Iterable.class.isAssignableFrom(named)
                || !NAME.matcher(name).matches()) {
            throw new ConfigurationException(
                    named.getTypeName() + " cannot be a message, since it has no stable type name.",
                    "Use a record or a class of your own. Its @MessageType may have at most 200 letters, digits, dots, dashes and underscores.");
        }
        return name;
    }

    /** The name of any class, whether or not it can be a message. */
    static String nameOf(Class<?> type) {
        MessageType annotation = type.getAnnotation(MessageType.class);
        return annotation != null ? annotation.value() : type.getName();
    }

    /** A stored name, made fit for a log line. */
    static String safe(@Nullable String stored) {
        return stored != null && NAME.matcher(stored).matches() ? stored : "malformed-type-name";
    }

    /** The classes that a parameter of this type declares. */
    static Stream<Class<?>> declaredBy(Class<?> type, String listener) {
        boolean concrete = type.isEnum()
                || (!type.isInterface() && !Modifier.isAbstract(type.getModifiers()) && type != Object.class);
        if (!concrete && !type.isSealed()) {
            throw new ConfigurationException(
                    listener + " takes " + type.getTypeName() + ", which does not say which classes its messages have.",
                    "Take a record, a concrete class, or a sealed type.");
        }
        return Stream.concat(
                concrete ? Stream.of(type) : Stream.of(),
                type.isSealed() && !type.isEnum()
                        ? Arrays.stream(type.getPermittedSubclasses())
                                .flatMap(permitted -> declaredBy(permitted, listener))
                        : Stream.of());
    }
}

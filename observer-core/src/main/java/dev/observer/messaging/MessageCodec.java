package dev.observer.messaging;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** Turns messages into JSON and back. A bean of this type replaces the use of the application's Jackson. */
public interface MessageCodec {
    /** Throws a RuntimeException if it cannot. */
    String write(Object message);

    /**
     * Throws a RuntimeException unless the whole text is one JSON value that fits the type. The text is not to be trusted,
     * so it must not choose a class. {@code Object.class} asks for plain maps, lists and values.
     */
    <T> @Nullable T read(String json, Class<T> type);

    /**
     * The same for a type with arguments, such as {@code Batch<Item>}. By default the arguments are dropped, so a codec
     * that is to read generic messages overrides this.
     */
    default @Nullable Object read(String json, Type type) {
        return read(json, ResolvableType.forType(type).toClass());
    }
}

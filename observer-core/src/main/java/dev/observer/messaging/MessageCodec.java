package dev.observer.messaging;

import org.jspecify.annotations.Nullable;

/** Turns messages into JSON and back. A bean of this type replaces the use of the application's Jackson. */
public interface MessageCodec {
    /** Throws a RuntimeException if it cannot. */
    String write(Object message);

    /**
     * Throws a RuntimeException unless the whole text is one JSON value that fits the type. The text is not to be trusted,
     * so it must not choose a class. {@code Object.class} asks for plain maps, lists and values.
     */
    <T> @Nullable T read(String json, Class<T> type);
}

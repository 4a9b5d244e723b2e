package dev.observer.internal.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.observer.NonRetryableException;
import dev.observer.internal.config.Settings;
import dev.observer.messaging.MessageCodec;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Makes messages of objects, and objects of messages. */
public final class MessageFormat {
    private static final int LONGEST_KEY = 255;

    private final Supplier<MessageCodec> codec;
    private final Supplier<Tracing> tracing;
    private final long maxSize;

    /** The suppliers are asked at first need. */
    public MessageFormat(Supplier<MessageCodec> codec, Supplier<Tracing> tracing, long maxSize) {
        this.codec = SingletonSupplier.of(codec);
        this.tracing = SingletonSupplier.of(tracing);
        this.maxSize = maxSize;
        Settings.requireAtLeast("observer.messaging.max-size", maxSize, 1);
    }

    /** Fails now rather than at the first message. */
    public MessageCodec requireCodec() {
        return codec.get();
    }

    static String checked(String key) {
        if (requireNonNull(key, "The key must not be null").isEmpty()
                || key.length() > LONGEST_KEY
                || key.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("A key must have 1 to " + LONGEST_KEY
                    + " characters and no NUL, but this one has " + key.length() + ". Pass a hash of a longer one.");
        }
        return key;
    }

    Message write(@Nullable String key, Object message) {
        String type = TypeNames.of(
                requireNonNull(message, "The message must not be null").getClass());
        MessageCodec json = codec.get();
        String body;
        try {
            body = json.write(message);
        } catch (RuntimeException failure) {
            throw new IllegalArgumentException(
                    "A message of type " + type
                            + " cannot be written as JSON. Make it a record or a bean that the codec can write.",
                    failure);
        }
        long size = body.length() * 3L <= maxSize ? 0 : body.getBytes(UTF_8).length;
        if (size > maxSize) {
            throw new IllegalArgumentException(
                    "A message of type " + type + " takes " + size + " bytes, and observer.messaging.max-size allows "
                            + maxSize + ". Store its content elsewhere, or raise the limit.");
        }
        return new Message(
                UUID.randomUUID().toString(), key, type, body, tracing.get().current(), Instant.now(), null);
    }

    /** Throws {@link NonRetryableException} if it cannot. */
    @SuppressWarnings("unchecked")
    public <T> T read(Message message, Class<T> type) {
        return (T) read(message, (Type) type);
    }

    Object read(Message message, Type type) {
        MessageCodec json = codec.get();
        String cause;
        try {
            Object content = json.read(message.body(), type);
            if (content != null) {
                return content;
            }
            cause = "it is null";
        } catch (RuntimeException failure) {
            // The exception stays out, since it may quote the body.
            cause = failure.getClass().getSimpleName();
        }
        throw new NonRetryableException(
                "The body of " + message + " cannot be read as " + type.getTypeName() + " (" + cause + ").");
    }

    Tracing tracing() {
        return tracing.get();
    }
}

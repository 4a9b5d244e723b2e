package dev.observer.internal.messaging;

import static java.util.Objects.requireNonNull;

import dev.observer.NonRetryableException;
import dev.observer.internal.binding.ValueClass;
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

    /** In bytes, the least that any database's reader takes. It reports a larger row as a gap, and stops at it in a snapshot. */
    private static final long LARGEST_ROW = Math.min(Runtime.getRuntime().maxMemory() / 16, 250_000_000);

    /** In bytes, more than the key, the type and the rest can take. */
    private static final int OTHER_COLUMNS = 2048;

    private final Supplier<MessageCodec> codec;
    private final Supplier<Tracing> tracing;
    private final long maxSize;
    private final long largestRow;

    /** The suppliers are asked at first need. */
    public MessageFormat(Supplier<MessageCodec> codec, Supplier<Tracing> tracing, long maxSize) {
        this(codec, tracing, maxSize, LARGEST_ROW);
    }

    MessageFormat(Supplier<MessageCodec> codec, Supplier<Tracing> tracing, long maxSize, long largestRow) {
        this.largestRow = largestRow;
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
        if (hasLoneSurrogate(key)) {
            throw new IllegalArgumentException("A key has half a surrogate pair, so it cannot be stored exactly."
                    + " Do not cut a text within a character, and pass binary data as Base64.");
        }
        return key;
    }

    Message write(@Nullable String key, Object message) {
        return write(key, message, largestRow);
    }

    /** A change of a latest value holds the old one too. */
    Message writeLatest(String key, Object message) {
        return write(key, message, largestRow / 2);
    }

    private Message write(@Nullable String key, Object message, long limit) {
        String type = TypeNames.of(
                requireNonNull(message, "The message must not be null").getClass());
        MessageCodec json = codec.get();
        String body;
        try {
            ValueClass valueClass = ValueClass.of(message.getClass());
            Object content = valueClass == null ? message : valueClass.unwrap(message);
            body = content == null ? "null" : json.write(content);
        } catch (RuntimeException failure) {
            throw new IllegalArgumentException(
                    "A message of type " + type
                            + " cannot be written as JSON. Make it a record or a bean that the codec can write.",
                    failure);
        }
        Message stored = new Message(
                UUID.randomUUID().toString(),
                key,
                type,
                TypeArguments.of(message),
                escapeLoneSurrogates(body),
                tracing.get().current(),
                Instant.now(),
                null);
        requireDeliverable(stored, limit);
        return stored;
    }

    private void requireDeliverable(Message message, long limit) {
        long size = 0;
        long doubled = 0;
        String body = message.body();
        for (int i = 0; i < body.length(); i++) {
            char next = body.charAt(i);
            size += next < 0x80 ? 1 : next < 0x800 || Character.isSurrogate(next) ? 2 : 3;
            doubled += next == '"' || next == '\\' ? 1 : 0;
        }
        if (size > maxSize) {
            throw new IllegalArgumentException("A message of type " + message.type() + " takes " + size
                    + " bytes, and observer.messaging.max-size allows " + maxSize
                    + ". Store its content elsewhere, or raise the limit.");
        }
        // PostgreSQL's text of a row has each quote and backslash twice.
        long row = size + doubled + message.headers().length() + OTHER_COLUMNS;
        if (row > limit) {
            throw new IllegalArgumentException("A message of type " + message.type() + " takes " + row
                    + " bytes in the log, and with this heap a reader can deliver " + limit
                    + ". Store its content elsewhere, or raise the heap of every instance.");
        }
    }

    /** UTF-8 has no bytes for half a pair, and drivers store a question mark. In JSON it can only be within a string. */
    private static String escapeLoneSurrogates(String json) {
        if (!hasLoneSurrogate(json)) {
            return json;
        }
        StringBuilder escaped = new StringBuilder(json.length());
        json.codePoints().forEach(point -> {
            if (isSurrogate(point)) {
                escaped.append("\\u").append(Integer.toHexString(point));
            } else {
                escaped.appendCodePoint(point);
            }
        });
        return escaped.toString();
    }

    private static boolean hasLoneSurrogate(String text) {
        return text.codePoints().anyMatch(MessageFormat::isSurrogate);
    }

    private static boolean isSurrogate(int codePoint) {
        return codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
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
            ValueClass valueClass = ValueClass.of(type);
            Object content = valueClass == null
                    ? json.read(message.body(), type)
                    : valueClass.wrap(json.read(message.body(), valueClass.wrappedType()));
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

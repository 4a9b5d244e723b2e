package dev.observer.internal.codec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.observer.messaging.MessageCodec;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/** Messages by way of Jackson 2. */
final class Jackson2Codec implements MessageCodec {
    private final ObjectMapper mapper;

    Jackson2Codec(ObjectMapper mapper) {
        // Default typing would let a stored body choose a class. copy() refuses a subclass that does not override it.
        this.mapper = new ObjectMapper(mapper) {}.deactivateDefaultTyping()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    }

    static @Nullable MessageCodec ofBean(BeanFactory beans) {
        ObjectMapper mapper = beans.getBeanProvider(ObjectMapper.class).getIfUnique();
        return mapper == null ? null : new Jackson2Codec(mapper);
    }

    /** As lenient, and with times as text, as Jackson 3 and Boot's own mapper are. */
    static MessageCodec standard() {
        return new Jackson2Codec(new ObjectMapper()
                .findAndRegisterModules()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS, SerializationFeature.FAIL_ON_EMPTY_BEANS));
    }

    @Override
    public String write(Object message) {
        try {
            return mapper.writeValueAsString(message);
        } catch (JsonProcessingException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public <T> @Nullable T read(String json, Class<T> type) {
        @SuppressWarnings("unchecked")
        T value = (T) read(json, (Type) type);
        return value;
    }

    @Override
    public @Nullable Object read(String json, Type type) {
        try {
            return mapper.readValue(json, mapper.constructType(type));
        } catch (JsonProcessingException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

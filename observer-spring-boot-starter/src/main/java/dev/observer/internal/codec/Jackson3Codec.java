package dev.observer.internal.codec;

import dev.observer.messaging.MessageCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** Messages by way of Jackson 3. */
final class Jackson3Codec implements MessageCodec {
    private final ObjectMapper mapper;

    Jackson3Codec(ObjectMapper mapper) {
        // Default typing would let a stored body choose a class.
        this.mapper = mapper.rebuild()
                .deactivateDefaultTyping()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build();
    }

    static @Nullable MessageCodec ofBean(BeanFactory beans) {
        JsonMapper mapper = beans.getBeanProvider(JsonMapper.class).getIfUnique();
        return mapper == null ? null : new Jackson3Codec(mapper);
    }

    static MessageCodec standard() {
        return new Jackson3Codec(new JsonMapper());
    }

    @Override
    public String write(Object message) {
        return mapper.writeValueAsString(message);
    }

    @Override
    public <T> @Nullable T read(String json, Class<T> type) {
        return mapper.readValue(json, type);
    }

    @Override
    public @Nullable Object read(String json, Type type) {
        return mapper.readValue(json, mapper.constructType(type));
    }
}

package dev.observer.internal.codec;

import dev.observer.internal.messaging.Tracing;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.messaging.MessageCodec;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;

/** Chooses among the libraries that the application has. */
public final class Adapters {
    private Adapters() {}

    /** The application's own codec, else its mapper, else a mapper with defaults. */
    public static MessageCodec codec(BeanFactory beans, @Nullable ClassLoader classes) {
        boolean three = ClassUtils.isPresent("tools.jackson.databind.json.JsonMapper", classes);
        boolean two = ClassUtils.isPresent("com.fasterxml.jackson.databind.ObjectMapper", classes);
        MessageCodec codec = beans.getBeanProvider(MessageCodec.class).getIfAvailable();
        if (codec == null && three) {
            codec = Jackson3Codec.ofBean(beans);
        }
        if (codec == null && two) {
            codec = Jackson2Codec.ofBean(beans);
        }
        if (codec == null && !three && !two) {
            throw new ConfigurationException(
                    "Messages are stored as JSON, but the application has no Jackson.",
                    "Add spring-boot-starter-json, or define a MessageCodec bean.");
        }
        return codec != null ? codec : three ? Jackson3Codec.standard() : Jackson2Codec.standard();
    }

    public static Tracing tracing(BeanFactory beans, @Nullable ClassLoader classes) {
        return ClassUtils.isPresent("io.micrometer.tracing.Tracer", classes)
                ? MicrometerTracing.of(beans)
                : Tracing.NONE;
    }
}

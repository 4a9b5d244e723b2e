package dev.observer.internal.codec;

import dev.observer.internal.messaging.Tracing;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.messaging.MessageCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;

/** Chooses among the libraries that the application has. */
public final class Adapters {
    private Adapters() {}

    /** The application's own codec, else its mapper, else a mapper with defaults. */
    public static MessageCodec codec(BeanFactory beans, @Nullable ClassLoader classes) {
        MessageCodec own = beans.getBeanProvider(MessageCodec.class).getIfAvailable();
        MessageCodec codec = own != null ? own : jackson(beans, hasThree(classes), hasTwo(classes));
        if (codec == null) {
            throw new ConfigurationException(
                    "Messages are stored as JSON, but the application has no Jackson.",
                    "Add spring-boot-starter-json, or define a MessageCodec bean.");
        }
        return codec;
    }

    /** What reads JSON into this type, or null without Jackson. Only its own version of Jackson can make a tree. */
    static @Nullable MessageCodec jacksonFor(Type type, BeanFactory beans, @Nullable ClassLoader classes) {
        return jackson(
                beans,
                hasThree(classes) && !type.getTypeName().contains("com.fasterxml.jackson."),
                hasTwo(classes) && !type.getTypeName().contains("tools.jackson."));
    }

    private static @Nullable MessageCodec jackson(BeanFactory beans, boolean three, boolean two) {
        MessageCodec codec = three ? Jackson3Codec.ofBean(beans) : null;
        if (codec == null && two) {
            codec = Jackson2Codec.ofBean(beans);
        }
        return codec != null ? codec : three ? Jackson3Codec.standard() : two ? Jackson2Codec.standard() : null;
    }

    private static boolean hasThree(@Nullable ClassLoader classes) {
        return ClassUtils.isPresent("tools.jackson.databind.json.JsonMapper", classes);
    }

    private static boolean hasTwo(@Nullable ClassLoader classes) {
        return ClassUtils.isPresent("com.fasterxml.jackson.databind.ObjectMapper", classes);
    }

    public static Tracing tracing(BeanFactory beans, @Nullable ClassLoader classes) {
        return ClassUtils.isPresent("io.micrometer.tracing.Tracer", classes)
                ? MicrometerTracing.of(beans)
                : Tracing.NONE;
    }
}

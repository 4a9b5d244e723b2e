package dev.observer.internal.codec;

import dev.observer.internal.binding.ValueClass;
import dev.observer.messaging.MessageCodec;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.TypeDescriptor;

/** Reads a column's text with the application's Jackson. A row does not say which columns are JSON, so the text must. */
final class JsonColumns {

    private final ConfigurableListableBeanFactory beans;
    private final Map<Type, Optional<MessageCodec>> readers = new ConcurrentHashMap<>();

    JsonColumns(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Returns the text itself if it is not for Jackson to read. */
    @Nullable
    Object read(String text, TypeDescriptor wanted) {
        if (!isTree(wanted.getType()) && !(isStructure(wanted.getType()) && looksStructured(text.strip()))) {
            return text;
        }
        Type type = resolved(wanted.getResolvableType());
        MessageCodec reader = readers.computeIfAbsent(
                        type, key -> Optional.ofNullable(Adapters.jacksonFor(key, beans, beans.getBeanClassLoader())))
                .orElse(null);
        return reader == null ? text : reader.read(text, type);
    }

    private static boolean isTree(Class<?> type) {
        return type.getName().startsWith("com.fasterxml.jackson.")
                || type.getName().startsWith("tools.jackson.");
    }

    private static boolean isStructure(Class<?> type) {
        return !BeanUtils.isSimpleValueType(type)
                && type != byte[].class
                && type != char[].class
                && ValueClass.of(type) == null;
    }

    private static boolean looksStructured(String text) {
        return text.startsWith("{") || text.startsWith("[") || text.equals("null");
    }

    /** With the variables of a generic superclass filled in. */
    private static Type resolved(ResolvableType type) {
        return type.getType() instanceof Class<?> || type.hasUnresolvableGenerics() || type.isArray()
                ? type.getType()
                : !type.hasGenerics()
                        ? type.toClass()
                        : ResolvableType.forClassWithGenerics(
                                        type.toClass(),
                                        Arrays.stream(type.getGenerics())
                                                .map(generic -> ResolvableType.forType(resolved(generic)))
                                                .toArray(ResolvableType[]::new))
                                .getType();
    }
}

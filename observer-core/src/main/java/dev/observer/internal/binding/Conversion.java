package dev.observer.internal.binding;

import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.convert.TypeDescriptor;

/**
 * Converts a column's value before the built-in conversions are tried. Its first argument gives the stored value as any
 * type that those can. It returns that for {@code Object.class} if it has nothing to say.
 */
public interface Conversion extends BiFunction<Function<Class<?>, Object>, TypeDescriptor, @Nullable Object> {

    /** Has nothing to say. */
    Conversion NONE = (stored, type) -> stored.apply(Object.class);

    /** An instance of the class that a {@code @Convert} names. */
    default Object attributeConverter(Class<?> type) {
        return BeanUtils.instantiateClass(type);
    }
}

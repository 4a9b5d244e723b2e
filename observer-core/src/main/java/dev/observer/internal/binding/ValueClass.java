package dev.observer.internal.binding;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ReflectionUtils;

/** A Kotlin value class, which is stored as the value that it wraps. The methods that its compiler adds need no library. */
public final class ValueClass {
    private static final ClassValue<Optional<ValueClass>> KNOWN = new ClassValue<>() {
        @Override
        protected Optional<ValueClass> computeValue(Class<?> type) {
            // Kotlin's own, such as Duration and UInt, wrap an encoding of what they stand for.
            return KotlinDetector.isInlineClass(type) && !type.getName().startsWith("kotlin.")
                    ? Optional.of(new ValueClass(type))
                    : Optional.empty();
        }
    };

    private final Field value;
    private final Method initializer;
    private final Method box;

    private ValueClass(Class<?> type) {
        this.value = Arrays.stream(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .findFirst()
                .orElseThrow();
        this.initializer = requireNonNull(ReflectionUtils.findMethod(type, "constructor-impl", value.getType()));
        this.box = requireNonNull(ReflectionUtils.findMethod(type, "box-impl", value.getType()));
        ReflectionUtils.makeAccessible(value);
        ReflectionUtils.makeAccessible(initializer);
        ReflectionUtils.makeAccessible(box);
    }

    /** Null for any other type. */
    public static @Nullable ValueClass of(Type type) {
        return type instanceof Class<?> raw ? KNOWN.get(raw).orElse(null) : null;
    }

    public Type wrappedType() {
        return value.getGenericType();
    }

    /** Runs the class's {@code init} block, which may throw. */
    public Object wrap(@Nullable Object wrapped) {
        return requireNonNull(
                ReflectionUtils.invokeMethod(box, null, ReflectionUtils.invokeMethod(initializer, null, wrapped)));
    }

    public @Nullable Object unwrap(Object instance) {
        return ReflectionUtils.getField(value, instance);
    }
}

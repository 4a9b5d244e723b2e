package dev.observer.internal.binding;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;

/** A constructor, as the language of its class declares it. */
interface Creator {

    /** {@code nullable} is false only where the language forbids null for a type that could hold it. */
    record Parameter(String name, ResolvableType type, boolean nullable, boolean hasDefault) {}

    List<Parameter> parameters();

    /** A parameter at a position that is not {@code given} gets its default. */
    Object create(@Nullable Object[] arguments, IntPredicate given);

    static Creator of(Constructor<?> constructor) {
        Creator kotlin = constructor.getParameterCount() > 0
                        && KotlinDetector.isKotlinReflectPresent()
                        && KotlinDetector.isKotlinType(constructor.getDeclaringClass())
                ? KotlinConstructor.of(constructor)
                : null;
        return kotlin != null ? kotlin : new JavaConstructor(constructor);
    }

    /** Kotlin compiles a default value or a value class to a second constructor, which only its library can interpret. */
    static void requireReadable(Class<?> type) {
        List<Constructor<?>> all = Arrays.asList(type.getDeclaredConstructors());
        if (!KotlinDetector.isKotlinReflectPresent()
                && KotlinDetector.isKotlinType(type)
                && all.stream().anyMatch(Constructor::isSynthetic)
                && all.stream().noneMatch(constructor -> constructor.getParameterCount() == 0)) {
            throw new IllegalStateException(type.getName()
                    + " has default values or value classes, so add org.jetbrains.kotlin:kotlin-reflect");
        }
    }

    record JavaConstructor(Constructor<?> constructor) implements Creator {
        @Override
        public List<Parameter> parameters() {
            String[] names =
                    constructor.getParameterCount() == 0 ? new String[0] : BeanUtils.getParameterNames(constructor);
            return IntStream.range(0, names.length)
                    .mapToObj(i -> new Parameter(
                            names[i], ResolvableType.forConstructorParameter(constructor, i), true, false))
                    .toList();
        }

        @Override
        public Object create(@Nullable Object[] arguments, IntPredicate given) {
            return BeanUtils.instantiateClass(constructor, arguments);
        }
    }
}

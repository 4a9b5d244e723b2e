package dev.observer.internal.binding;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import kotlin.jvm.JvmClassMappingKt;
import kotlin.reflect.KClass;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.KType;
import kotlin.reflect.jvm.KCallablesJvm;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanInstantiationException;
import org.springframework.core.ResolvableType;

/** A constructor as Kotlin declares it: with value classes, defaults and nullability. Loaded only for a Kotlin class. */
final class KotlinConstructor implements Creator {
    private final Constructor<?> constructor;
    private final KFunction<?> function;

    private KotlinConstructor(Constructor<?> constructor, KFunction<?> function) {
        this.constructor = constructor;
        this.function = function;
        KCallablesJvm.setAccessible(function, true);
    }

    /** Null for one that Kotlin does not declare, or that needs an outer instance. */
    static @Nullable Creator of(Constructor<?> constructor) {
        KFunction<?> function = ReflectJvmMapping.getKotlinFunction(constructor);
        return function == null
                        || function.getParameters().stream().anyMatch(one -> one.getKind() != KParameter.Kind.VALUE)
                ? null
                : new KotlinConstructor(constructor, function);
    }

    @Override
    public List<Parameter> parameters() {
        return function.getParameters().stream()
                .map(parameter -> new Parameter(
                        requireNonNull(parameter.getName()),
                        resolve(parameter.getType()),
                        parameter.getType().isMarkedNullable(),
                        parameter.isOptional()))
                .toList();
    }

    // The JVM's signature shows neither a value class nor, beside one, any type argument.
    private static ResolvableType resolve(@Nullable KType type) {
        if (type == null || !(type.getClassifier() instanceof KClass<?> declared)) {
            return ResolvableType.forClass(Object.class);
        }
        Class<?> raw = JvmClassMappingKt.getJavaObjectType(declared);
        ResolvableType[] arguments = type.getArguments().stream()
                .map(argument -> resolve(argument.getType()))
                .toArray(ResolvableType[]::new);
        return arguments.length > 0 && arguments.length == raw.getTypeParameters().length
                ? ResolvableType.forClassWithGenerics(raw, arguments)
                : ResolvableType.forClass(raw);
    }

    // Not by BeanUtils, which would put the default in place of a NULL.
    @Override
    public Object create(@Nullable Object[] arguments, IntPredicate given) {
        Map<KParameter, @Nullable Object> named = new HashMap<>();
        for (KParameter parameter : function.getParameters()) {
            if (given.test(parameter.getIndex())) {
                named.put(parameter, arguments[parameter.getIndex()]);
            }
        }
        try {
            return requireNonNull(function.callBy(named));
        } catch (Exception failure) {
            throw new BeanInstantiationException(
                    constructor,
                    "Constructor threw exception",
                    failure instanceof InvocationTargetException thrown ? thrown.getTargetException() : failure);
        }
    }
}

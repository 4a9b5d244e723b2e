package dev.observer.internal.messaging;

import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * The type arguments of a generic message, as far as its content shows them, since Java erases them. Each is kept under
 * its path, such as {@code 0} for the first and {@code 0.1} for the second of that, as the names of all the types that its
 * values have in common. So a reader can compare them with a listener's, and loads no class.
 */
final class TypeArguments {
    private final Map<String, Set<String>> found = new HashMap<>();
    private final Map<Class<?>, Set<String>> names = new HashMap<>();
    private final Set<Object> inProgress = Collections.newSetFromMap(new IdentityHashMap<>());

    private TypeArguments() {}

    static Map<String, String> of(Object message) {
        if (message.getClass().getTypeParameters().length == 0) {
            return Map.of();
        }
        TypeArguments arguments = new TypeArguments();
        arguments.visitArguments(message, "");
        return arguments.found.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, entry -> String.join(" ", entry.getValue())));
    }

    /** Whether a listener of this type can take a message with these arguments. */
    static boolean fit(Map<String, String> stored, Type declared) {
        return stored.isEmpty() || fit(stored, ResolvableType.forType(declared), "");
    }

    private static boolean fit(Map<String, String> stored, ResolvableType declared, String prefix) {
        ResolvableType[] arguments = argumentsOf(declared);
        return IntStream.range(0, arguments.length).allMatch(i -> {
            String types = stored.get(prefix + i);
            Class<?> wanted = arguments[i].toClass();
            return types == null
                    || wanted == Object.class
                    || (List.of(types.split(" ", -1)).contains(TypeNames.nameOf(wanted))
                            && fit(stored, arguments[i], prefix + i + "."));
        });
    }

    /** Whether no message is of both of these types, which are of one class. */
    static boolean exclude(Type one, Type other) {
        return exclude(ResolvableType.forType(one), ResolvableType.forType(other));
    }

    private static boolean exclude(ResolvableType one, ResolvableType other) {
        if (!one.toClass().isAssignableFrom(other.toClass()) && !other.toClass().isAssignableFrom(one.toClass())) {
            return true;
        }
        // A variable may be bound by itself, so only what is written out is followed.
        if (!(one.getType() instanceof ParameterizedType) || !(other.getType() instanceof ParameterizedType)) {
            return false;
        }
        ResolvableType[] ones = argumentsOf(one);
        ResolvableType[] others = argumentsOf(other);
        return ones.length == others.length
                && IntStream.range(0, ones.length).anyMatch(i -> exclude(ones[i], others[i]));
    }

    private static ResolvableType[] argumentsOf(ResolvableType type) {
        return Stream.of(type.asMap(), type.asCollection())
                .filter(container -> container.resolve() != null)
                .findFirst()
                .orElse(type)
                .getGenerics();
    }

    private void note(Object value, String path) {
        Set<String> own = names.computeIfAbsent(
                value.getClass(),
                type -> supertypes(type).map(TypeNames::nameOf).collect(Collectors.toSet()));
        found.computeIfAbsent(path, unknown -> new TreeSet<>(own)).retainAll(own);
        visitArguments(value, path + ".");
    }

    private static Stream<Class<?>> supertypes(@Nullable Class<?> type) {
        return type == null || type == Object.class
                ? Stream.of()
                : Stream.concat(
                        Stream.of(type),
                        Stream.concat(Stream.of(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                                .flatMap(TypeArguments::supertypes));
    }

    private void visitArguments(Object value, String prefix) {
        visitArguments(value, index -> argument -> note(argument, prefix + index));
    }

    /** Says what to do with each value that stands for a type argument. */
    private interface Visitors {
        Consumer<Object> of(int index);
    }

    private void visitArguments(Object value, Visitors visitors) {
        if (value instanceof Map<?, ?> map) {
            visitEach(map.keySet(), visitors.of(0));
            visitEach(map.values(), visitors.of(1));
        } else if (value instanceof Collection<?> elements) {
            visitEach(elements, visitors.of(0));
        } else if (value instanceof Optional<?> optional) {
            optional.ifPresent(visitors.of(0));
        } else if (value.getClass().getTypeParameters().length > 0 && inProgress.add(value)) {
            visitFields(value, value.getClass(), visitors);
            inProgress.remove(value);
        }
    }

    private void visitFields(Object value, Class<?> owner, Visitors visitors) {
        for (Field field : owner.getDeclaredFields()) {
            if (!(field.getGenericType() instanceof Class)
                    && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                    && field.trySetAccessible()) {
                Object content = ReflectionUtils.getField(field, value);
                if (content != null) {
                    visit(content, field.getGenericType(), owner, visitors);
                }
            }
        }
        if (owner.getGenericSuperclass() instanceof ParameterizedType parent) {
            visitFields(value, owner.getSuperclass(), within(parent, owner, visitors));
        }
    }

    /** Follows a value that {@code owner} declares as {@code type} down to what stands for the variables of {@code owner}. */
    private void visit(Object value, Type type, Class<?> owner, Visitors visitors) {
        if (type instanceof TypeVariable<?>) {
            int index = Arrays.<Type>asList(owner.getTypeParameters()).indexOf(type);
            if (index >= 0) {
                visitors.of(index).accept(value);
            }
        } else if (type instanceof WildcardType wildcard) {
            visit(value, wildcard.getUpperBounds()[0], owner, visitors);
        } else if (type instanceof GenericArrayType array && value instanceof Object[] elements) {
            visitEach(
                    Arrays.asList(elements),
                    element -> visit(element, array.getGenericComponentType(), owner, visitors));
        } else if (type instanceof ParameterizedType generic) {
            visitArguments(value, within(generic, owner, visitors));
        }
    }

    private Visitors within(ParameterizedType generic, Class<?> owner, Visitors visitors) {
        Type[] arguments = generic.getActualTypeArguments();
        return index -> value -> {
            if (index < arguments.length) {
                visit(value, arguments[index], owner, visitors);
            }
        };
    }

    private static void visitEach(Collection<?> values, Consumer<Object> visitor) {
        for (Object value : values) {
            if (value != null) {
                visitor.accept(value);
            }
        }
    }
}

package dev.observer.internal.binding;

import java.beans.PropertyDescriptor;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * Something of a class that a column can fill.
 *
 * @param nullable false where its language forbids null
 * @param hasDefault whether it is a constructor's parameter that may be left out
 * @param writer sets it on an instance; null for a constructor's parameter
 */
record WritableProperty(
        String name,
        ResolvableType type,
        MappingAnnotations annotations,
        boolean nullable,
        boolean hasDefault,
        @Nullable BiConsumer<Object, @Nullable Object> writer) {

    /** An entity is made as JPA makes it, since its other constructors are for new entities. */
    static <T> Constructor<T> constructor(Class<T> type) {
        boolean entity = isEntity(type);
        for (Constructor<?> candidate : type.getDeclaredConstructors()) {
            if (entity ? candidate.getParameterCount() == 0 : new MappingAnnotations(candidate).isCreator()) {
                @SuppressWarnings("unchecked")
                Constructor<T> chosen = (Constructor<T>) candidate;
                return chosen;
            }
        }
        Creator.requireReadable(type);
        return BeanUtils.getResolvableConstructor(type);
    }

    /** The constructor's parameters in their order, and then the setters and fields that it leaves. */
    static List<WritableProperty> of(Constructor<?> constructor) {
        Class<?> type = constructor.getDeclaringClass();
        Map<String, WritableProperty> found = new LinkedHashMap<>();
        List<Creator.Parameter> parameters = Creator.of(constructor).parameters();
        for (int i = 0; i < parameters.size(); i++) {
            Creator.Parameter parameter = parameters.get(i);
            found.put(
                    parameter.name(),
                    new WritableProperty(
                            parameter.name(),
                            parameter.type(),
                            new MappingAnnotations(
                                    constructor.getParameters()[i], ReflectionUtils.findField(type, parameter.name())),
                            parameter.nullable(),
                            parameter.hasDefault(),
                            null));
        }
        boolean fieldAccess = hasFieldAccess(type);
        for (PropertyDescriptor property : BeanUtils.getPropertyDescriptors(type)) {
            Method setter = property.getWriteMethod();
            Field field = ReflectionUtils.findField(type, property.getName());
            // Kotlin adds a hash to the name of a value class's setter, so its field stands for it.
            if (setter != null
                    && !setter.getName().contains("-")
                    && !fieldAccess
                    && (field == null || !Modifier.isTransient(field.getModifiers()))) {
                found.computeIfAbsent(
                        property.getName(), name -> ofSetter(name, setter, property.getReadMethod(), type));
            }
        }
        for (Field field : fields(type)) {
            if (fieldAccess || !Modifier.isFinal(field.getModifiers())) {
                found.computeIfAbsent(field.getName(), name -> ofField(field, type));
            }
        }
        return List.copyOf(found.values());
    }

    private static boolean isEntity(Class<?> type) {
        return !type.isRecord() && new MappingAnnotations(type).isJpaClass();
    }

    // JPA then bypasses the setters, and so they are free to hash a password or to refuse a state.
    private static boolean hasFieldAccess(Class<?> type) {
        return isEntity(type)
                && Arrays.stream(ReflectionUtils.getUniqueDeclaredMethods(type))
                        .noneMatch(method -> new MappingAnnotations(method).isJpaId());
    }

    private static List<Field> fields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        ReflectionUtils.doWithFields(
                type,
                fields::add,
                field -> !field.isSynthetic()
                        && !Modifier.isStatic(field.getModifiers())
                        && !Modifier.isTransient(field.getModifiers())
                        && !field.getDeclaringClass().getName().startsWith("java."));
        return fields;
    }

    private static WritableProperty ofSetter(String name, Method setter, @Nullable Method getter, Class<?> owner) {
        return new WritableProperty(
                name,
                ResolvableType.forMethodParameter(setter, 0, owner),
                new MappingAnnotations(setter, getter, ReflectionUtils.findField(owner, name)),
                true,
                false,
                (instance, value) -> {
                    ReflectionUtils.makeAccessible(setter);
                    ReflectionUtils.invokeMethod(setter, instance, value);
                });
    }

    private static WritableProperty ofField(Field field, Class<?> owner) {
        return new WritableProperty(
                field.getName(),
                ResolvableType.forField(field, owner),
                new MappingAnnotations(field),
                true,
                false,
                (instance, value) -> {
                    ReflectionUtils.makeAccessible(field);
                    ReflectionUtils.setField(field, instance, value);
                });
    }
}

package dev.observer.internal.binding;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A to-one association, whose column holds the other side's id.
 *
 * @param columns the names that this column may have
 * @param byId makes what stands for the other side
 */
record Reference(List<String> columns, TypeDescriptor id, Function<Object, @Nullable Object> byId) {

    private static final String AGGREGATE = "org.springframework.data.jdbc.core.mapping.AggregateReference";

    /** Null if the property is no such association. */
    static @Nullable Reference of(WritableProperty property) {
        Class<?> type = property.type().toClass();
        MappingAnnotations annotations = property.annotations();
        if (type.getName().equals(AGGREGATE)) {
            Method to = ClassUtils.getMethod(type, "to", Object.class);
            return new Reference(
                    List.of(annotations.column(property.name())),
                    describe(property.type().getGeneric(1)),
                    id -> ReflectionUtils.invokeMethod(to, null, id));
        }
        return annotations.isToOne() ? toEntity(property, type) : null;
    }

    private static Reference toEntity(WritableProperty property, Class<?> type) {
        MappingAnnotations annotations = property.annotations();
        Constructor<?> constructor = WritableProperty.constructor(type);
        List<WritableProperty> ids = WritableProperty.of(constructor).stream()
                .filter(candidate -> candidate.annotations().isJpaId())
                .toList();
        WritableProperty id = ids.size() == 1 ? ids.get(0) : null;
        String idColumn = id == null ? "id" : id.annotations().column(id.name());
        String joinColumn = annotations.joinColumn();
        List<String> columns =
                joinColumn.isEmpty() ? List.of(property.name() + "_" + idColumn, property.name()) : List.of(joinColumn);
        BiConsumer<Object, @Nullable Object> writer = id == null ? null : id.writer();
        if (id == null || writer == null || constructor.getParameterCount() > 0 || !annotations.joinsOn(idColumn)) {
            return new Reference(columns, TypeDescriptor.valueOf(Object.class), key -> {
                throw new IllegalArgumentException("Without Hibernate, the association \"" + property.name() + "\" to "
                        + type.getName() + " cannot be filled. Use a record that has its foreign key instead.");
            });
        }
        return new Reference(columns, describe(id.type()), key -> {
            Object other = BeanUtils.instantiateClass(constructor);
            writer.accept(other, key);
            return other;
        });
    }

    private static TypeDescriptor describe(ResolvableType type) {
        return TypeDescriptor.valueOf(ClassUtils.resolvePrimitiveIfNecessary(type.toClass()));
    }

    @Nullable
    Object read(RowValues row, int position, Conversion custom) {
        Object key = row.convert(position, id, custom);
        return key == null ? null : byId.apply(key);
    }
}

package dev.observer;

import java.beans.PropertyDescriptor;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.MethodParameter;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ReflectionUtils;

/** Fills a record or a bean from a row's values. */
final class RowBinder {

    private RowBinder() {}

    static <T> T bind(Row row, Class<T> type) {
        Constructor<T> constructor = BeanUtils.getResolvableConstructor(type);
        String[] names =
                constructor.getParameterCount() == 0 ? new String[0] : BeanUtils.getParameterNames(constructor);
        @Nullable Object[] arguments = new Object[names.length];
        for (int i = 0; i < names.length; i++) {
            String column = columnFor(names[i], row);
            if (column == null) {
                throw new IllegalArgumentException(type.getName() + " needs \"" + names[i]
                        + "\", but this row has no such column. Its columns are " + row.columns() + ".");
            }
            arguments[i] = convert(row, column, new MethodParameter(constructor, i));
        }
        T instance = BeanUtils.instantiateClass(constructor, arguments);
        for (PropertyDescriptor property : BeanUtils.getPropertyDescriptors(type)) {
            Method setter = property.getWriteMethod();
            String column = columnFor(property.getName(), row);
            if (setter != null && column != null && !Arrays.asList(names).contains(property.getName())) {
                ReflectionUtils.makeAccessible(setter);
                ReflectionUtils.invokeMethod(setter, instance, convert(row, column, new MethodParameter(setter, 0)));
            }
        }
        return instance;
    }

    private static @Nullable Object convert(Row row, String column, MethodParameter into) {
        return row.convert(column, new TypeDescriptor(into));
    }

    private static @Nullable String columnFor(String property, Row row) {
        List<String> columns = row.columns();
        if (columns.contains(property)) {
            return property;
        }
        String bare = property.replace("_", "");
        return columns.stream()
                .filter(column -> column.replace("_", "").equalsIgnoreCase(bare))
                .findFirst()
                .orElse(null);
    }
}

package dev.observer;

import java.beans.PropertyDescriptor;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.MethodParameter;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ReflectionUtils;

/** Fills a record or a bean from a row's values. */
final class RowBinder {

    private RowBinder() {}

    static <T> T bind(Map<String, @Nullable Object> row, Class<T> type) {
        Constructor<T> constructor = BeanUtils.getResolvableConstructor(type);
        String[] names =
                constructor.getParameterCount() == 0 ? new String[0] : BeanUtils.getParameterNames(constructor);
        @Nullable Object[] arguments = new Object[names.length];
        for (int i = 0; i < names.length; i++) {
            String column = columnFor(names[i], row);
            if (column == null) {
                throw new IllegalArgumentException(type.getName() + " needs \"" + names[i]
                        + "\", but this row has no such column. Its columns are " + row.keySet() + ".");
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

    private static @Nullable Object convert(Map<String, @Nullable Object> row, String column, MethodParameter into) {
        return Conversions.convert(column, row.get(column), new TypeDescriptor(into));
    }

    private static @Nullable String columnFor(String property, Map<String, @Nullable Object> row) {
        if (row.containsKey(property)) {
            return property;
        }
        String bare = property.replace("_", "");
        return row.keySet().stream()
                .filter(column -> column.replace("_", "").equalsIgnoreCase(bare))
                .findFirst()
                .orElse(null);
    }
}

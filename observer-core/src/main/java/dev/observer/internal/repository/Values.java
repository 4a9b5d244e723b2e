package dev.observer.internal.repository;

import dev.observer.Row;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.TableInfo;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;

/** The names and values of a map, a row, a record or a bean. */
public record Values(Map<String, @Nullable Object> byName, boolean properties) {

    private static final Map<Class<?>, Map<String, Method>> GETTERS = new ConcurrentReferenceHashMap<>();

    static Values of(@Nullable Object source) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        if (source instanceof Row row) {
            return new Values(row.asMap(), false);
        }
        if (source instanceof Map<?, ?> map) {
            map.forEach((name, value) -> values.put(String.valueOf(name), value));
            return new Values(values, false);
        }
        if (source == null
                || source instanceof Iterable
                || source.getClass().isArray()
                || BeanUtils.isSimpleValueType(source.getClass())) {
            throw new InvalidDataAccessApiUsageException(
                    "Values must be a Map, a Row, a record or a bean, but these are "
                            + (source == null
                                    ? "null"
                                    : "a " + source.getClass().getName()) + ".");
        }
        GETTERS.computeIfAbsent(source.getClass(), Values::getters)
                .forEach((name, getter) -> values.put(name, ReflectionUtils.invokeMethod(getter, source)));
        return new Values(values, true);
    }

    private static Map<String, Method> getters(Class<?> type) {
        Map<String, Method> getters = new LinkedHashMap<>();
        if (type.isRecord()) {
            Arrays.stream(type.getRecordComponents())
                    .forEach(component -> getters.put(component.getName(), component.getAccessor()));
        } else {
            Arrays.stream(BeanUtils.getPropertyDescriptors(type))
                    .filter(property -> property.getReadMethod() != null
                            && !property.getName().equals("class"))
                    .forEach(property -> getters.put(property.getName(), property.getReadMethod()));
        }
        getters.values().forEach(ReflectionUtils::makeAccessible);
        return getters;
    }

    /** Whether one of these names stands for the column's. The property {@code unitPrice} does for {@code unit_price}. */
    boolean means(String name, String column) {
        return name.equalsIgnoreCase(column)
                || (properties && name.replace("_", "").equalsIgnoreCase(column.replace("_", "")));
    }

    /** By column. A name that is no column's is an error, unless it is one of the optional ones. It adds to {@code found}. */
    Map<Column, @Nullable Object> in(TableInfo table, List<String> optional, Map<String, @Nullable Column> found) {
        Map<Column, @Nullable Object> values = new LinkedHashMap<>();
        byName.forEach((name, value) -> {
            Column column = found.containsKey(name) ? found.get(name) : find(table, name, optional);
            found.put(name, column);
            if (column != null && values.containsKey(column)) {
                throw new InvalidDataAccessApiUsageException(
                        "The values name column \"" + column.name() + "\" twice. Give it once.");
            } else if (column != null) {
                values.put(column, value);
            }
        });
        return values;
    }

    private @Nullable Column find(TableInfo table, String name, List<String> optional) {
        Column column = table.column(name)
                .or(() -> table.columns().stream()
                        .filter(candidate -> means(name, candidate.name()))
                        .findFirst())
                .orElse(null);
        if (column == null && optional.stream().noneMatch(candidate -> means(name, candidate))) {
            throw new UnknownColumnException(table, name);
        }
        return column;
    }
}

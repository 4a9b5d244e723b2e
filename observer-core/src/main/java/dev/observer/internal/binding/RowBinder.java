package dev.observer.internal.binding;

import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ConcurrentReferenceHashMap;

/** Fills a record, a bean or an entity from a row's values. */
public final class RowBinder {

    private static final Map<Class<?>, RowBinder> BINDERS = new ConcurrentReferenceHashMap<>();

    private final Constructor<?> constructor;
    private final List<Target> targets;

    /**
     * A property with the name of its column.
     *
     * @param column null for one that has none
     * @param embedded binds it if it is spread over several columns
     */
    private record Target(
            WritableProperty property,
            TypeDescriptor type,
            @Nullable String column,
            @Nullable RowBinder embedded) {}

    private RowBinder(Class<?> type, String prefix, Map<String, String> outerOverrides) {
        Map<String, String> overrides = new MappingAnnotations(type).overrides();
        overrides.putAll(outerOverrides);
        this.constructor = WritableProperty.constructor(type);
        this.targets = WritableProperty.of(constructor).stream()
                .map(property -> target(property, prefix, overrides))
                .toList();
    }

    /** Fails at once if it cannot make such a class. */
    public static <T> Function<RowValues, T> binding(Class<T> type, Conversion custom) {
        RowBinder binder = BINDERS.computeIfAbsent(type, key -> new RowBinder(key, "", Map.of()));
        return row -> {
            Source source = new Source(row, custom);
            if (binder.columnsIn(source).findAny().isEmpty()) {
                throw new IllegalArgumentException("No column of this row fills anything in " + type.getName()
                        + ". Name its fields after the columns, which are " + row.columns() + ".");
            }
            return type.cast(binder.bind(source));
        };
    }

    private static Target target(WritableProperty property, String prefix, Map<String, String> overrides) {
        MappingAnnotations annotations = property.annotations();
        Class<?> raw = property.type().toClass();
        TypeDescriptor type = new TypeDescriptor(property.type(), raw, annotations.all());
        if (annotations.hasNoColumn(raw)) {
            return new Target(property, type, null, null);
        }
        RowBinder embedded = null;
        if (annotations.isEmbedded(raw)) {
            Map<String, String> within = annotations.overrides();
            overrides.forEach((path, column) -> {
                if (path.startsWith(property.name() + ".")) {
                    within.put(path.substring(property.name().length() + 1), column);
                }
            });
            embedded = new RowBinder(raw, prefix + annotations.embeddedPrefix(), within);
        }
        String column = overrides.getOrDefault(property.name(), annotations.column(property.name()));
        return new Target(property, type, prefix + column.replaceAll("^[\"`]|[\"`]$", ""), embedded);
    }

    private Stream<String> columnsIn(Source source) {
        return targets.stream().flatMap(target -> columnsOf(target, source).stream());
    }

    private static List<String> columnsOf(Target target, Source source) {
        List<String> within = columnsWithin(target, source);
        return within.isEmpty()
                ? Stream.ofNullable(source.find(target.column())).toList()
                : within;
    }

    private static List<String> columnsWithin(Target target, Source source) {
        RowBinder embedded = target.embedded();
        return embedded == null ? List.of() : embedded.columnsIn(source).toList();
    }

    private Object bind(Source source) {
        @Nullable Object[] arguments = new Object[constructor.getParameterCount()];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = value(targets.get(i), source);
        }
        Object instance = BeanUtils.instantiateClass(constructor, arguments);
        for (Target target : targets) {
            BiConsumer<Object, @Nullable Object> writer = target.property().writer();
            if (writer != null
                    && (isOptional(target) || !columnsOf(target, source).isEmpty())) {
                writer.accept(instance, value(target, source));
            }
        }
        return instance;
    }

    private @Nullable Object value(Target target, Source source) {
        RowBinder embedded = target.embedded();
        List<String> within = columnsWithin(target, source);
        if (embedded != null && !within.isEmpty()) {
            return within.stream().allMatch(column -> source.row.get(column) == null) ? null : embedded.bind(source);
        }
        String column = source.find(target.column());
        if (column != null) {
            return source.row.convert(source.row.columns().indexOf(column), target.type(), source.custom);
        }
        if (target.column() != null && target.type().isPrimitive()) {
            throw new IllegalArgumentException(constructor.getName() + " needs \"" + target.column()
                    + "\", but this row has no such column. Its columns are " + source.row.columns()
                    + ". If older rows may lack it, make it a "
                    + target.type().getObjectType().getSimpleName() + ".");
        }
        return isOptional(target) ? Optional.empty() : null;
    }

    private static boolean isOptional(Target target) {
        return target.type().getType() == Optional.class;
    }

    /** A row, whose columns are found by their exact names or else without regard to case and underscores. */
    private static final class Source {

        private final RowValues row;
        private final Conversion custom;
        private final Map<String, String> columns = new HashMap<>();

        Source(RowValues row, Conversion custom) {
            this.row = row;
            this.custom = custom;
            row.columns().forEach(column -> columns.put(column, column));
            row.columns().forEach(column -> columns.putIfAbsent(bare(column), column));
        }

        @Nullable
        String find(@Nullable String name) {
            return name == null ? null : columns.containsKey(name) ? columns.get(name) : columns.get(bare(name));
        }

        private static String bare(String name) {
            return name.replace("_", "").toLowerCase(Locale.ROOT);
        }
    }
}

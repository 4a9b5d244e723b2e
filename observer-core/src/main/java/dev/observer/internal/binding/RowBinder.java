package dev.observer.internal.binding;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Maps a record, a bean or an entity by its properties' names and annotations. */
public final class RowBinder extends TypeMapping {

    private final Class<?> type;
    private final Creator creator;
    private final int parameterCount;
    private final List<Target> targets;
    private final @Nullable Discriminator discriminator;

    /**
     * A property with the names that its column may have.
     *
     * @param columns empty for one that is not stored
     * @param embedded binds it if it is spread over several columns
     * @param required whether it is a mistake if the table has no such column
     */
    private record Target(
            WritableProperty property,
            List<String> columns,
            PropertyReader reader,
            @Nullable RowBinder embedded,
            boolean required) {

        Class<?> type() {
            return property.type().toClass();
        }
    }

    /** How a property gets its value from rows of one layout, and the positions that it reads. */
    private record Value(List<Integer> positions, Function<RowValues, @Nullable Object> reader) {}

    /** @throws IllegalStateException if it cannot make such a class */
    public RowBinder(Class<?> type, Conversion custom) {
        this(type, "", Overrides.NONE, custom);
    }

    private RowBinder(Class<?> type, String prefix, Overrides outer, Conversion custom) {
        MappingAnnotations annotations = MappingAnnotations.inherited(type);
        Overrides overrides = outer.over(annotations.overrides());
        this.type = type;
        Constructor<?> constructor = WritableProperty.constructor(type);
        this.creator = Creator.of(constructor);
        this.parameterCount = creator.parameters().size();
        this.discriminator = Discriminator.of(type);
        List<WritableProperty> properties = WritableProperty.of(constructor);
        boolean entity = annotations.isMapped()
                || properties.stream()
                        .anyMatch(property -> property.annotations().isId());
        this.targets = properties.stream()
                .map(property -> target(property, prefix, overrides, entity, custom))
                .toList();
    }

    private Target target(
            WritableProperty property, String prefix, Overrides overrides, boolean entity, Conversion custom) {
        MappingAnnotations annotations = property.annotations();
        Class<?> raw = property.type().toClass();
        PropertyReader reader = new PropertyReader(type, property, overrides, custom);
        if (annotations.hasNoColumn()) {
            return new Target(property, List.of(), reader, null, false);
        }
        RowBinder embedded = annotations.isEmbedded(raw)
                ? new RowBinder(
                        raw,
                        prefix + annotations.embeddedPrefix(),
                        overrides.within(property.name()).over(annotations.overrides()),
                        custom)
                : null;
        String override = overrides.columns().get(property.name());
        List<String> columns = (override != null ? Stream.of(override) : reader.columns().stream())
                .map(column -> prefix + column.replaceAll("^[\"`]|[\"`]$", ""))
                .toList();
        // Spring Data keeps an entity's collection in another table, with no annotation to say so.
        boolean collection = Collection.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw);
        return new Target(property, columns, reader, embedded, !(entity && collection));
    }

    @Override
    public List<Property> unmatched(List<String> columns) {
        return unmatched(new Positions(columns), "", false);
    }

    private List<Property> unmatched(Positions positions, String path, boolean withinDefault) {
        List<Property> unmatched = new ArrayList<>();
        for (Target target : targets) {
            String name = path + target.property().name();
            if (!target.required() || positions.find(target.columns()) >= 0) {
                continue;
            }
            RowBinder embedded = target.embedded();
            boolean hasDefault = withinDefault || target.property().hasDefault();
            unmatched.addAll(
                    embedded != null
                            ? embedded.unmatched(
                                    positions,
                                    name + ".",
                                    hasDefault
                                            && positionsOf(embedded.values(positions))
                                                    .isEmpty())
                            : List.of(new Property(name, target.columns().get(0), hasDefault)));
        }
        return unmatched;
    }

    @Override
    protected Reader newReader(List<String> columns) {
        Positions positions = new Positions(columns);
        List<Value> values = values(positions);
        if (positionsOf(values).isEmpty()) {
            throw nothingFilled(type, columns);
        }
        int kind = discriminator == null ? -1 : positions.find(List.of(discriminator.column()));
        return row -> {
            if (discriminator != null && kind >= 0) {
                discriminator.require(row.valueArray()[kind]);
            }
            return bind(values, row);
        };
    }

    private List<Value> values(Positions positions) {
        return targets.stream().map(target -> value(target, positions)).toList();
    }

    private static List<Integer> positionsOf(List<Value> values) {
        return values.stream().flatMap(value -> value.positions().stream()).toList();
    }

    private Value value(Target target, Positions positions) {
        RowBinder embedded = target.embedded();
        List<Value> within = embedded == null ? List.of() : embedded.values(positions);
        List<Integer> read = positionsOf(within);
        if (embedded != null && !read.isEmpty()) {
            return new Value(
                    read,
                    row -> read.stream().allMatch(position -> row.valueArray()[position] == null)
                            ? null
                            : embedded.bind(within, row));
        }
        int position = positions.find(target.columns());
        if (position >= 0) {
            return new Value(List.of(position), row -> target.reader().read(row, position));
        }
        return new Value(List.of(), row -> absent(target, row));
    }

    private @Nullable Object absent(Target target, RowValues row) {
        if (target.type().isPrimitive() && !target.columns().isEmpty()) {
            throw new IllegalArgumentException(type.getName() + " needs \""
                    + target.columns().get(0) + "\", but this row has no such column. Its columns are " + row.columns()
                    + ". If older rows may lack it, make it a "
                    + ClassUtils.resolvePrimitiveIfNecessary(target.type()).getSimpleName() + ".");
        }
        return target.type() == Optional.class ? Optional.empty() : null;
    }

    private Object bind(List<Value> values, RowValues row) {
        IntPredicate given = i -> !targets.get(i).property().hasDefault()
                || !values.get(i).positions().isEmpty();
        @Nullable Object[] arguments = new Object[parameterCount];
        for (int i = 0; i < arguments.length; i++) {
            if (given.test(i)) {
                arguments[i] = argument(targets.get(i).property(), values.get(i), row);
            }
        }
        Object instance = creator.create(arguments, given);
        for (int i = arguments.length; i < targets.size(); i++) {
            BiConsumer<Object, @Nullable Object> writer =
                    targets.get(i).property().writer();
            Value value = values.get(i);
            if (writer != null
                    && (targets.get(i).type() == Optional.class
                            || !value.positions().isEmpty())) {
                writer.accept(instance, value.reader().apply(row));
            }
        }
        return instance;
    }

    private @Nullable Object argument(WritableProperty property, Value value, RowValues row) {
        Object argument = value.reader().apply(row);
        if (argument == null && !property.nullable()) {
            throw new IllegalArgumentException(type.getName() + "." + property.name() + " cannot be null, but "
                    + (value.positions().isEmpty()
                            ? "this row has no column for it. Its columns are " + row.columns()
                                    + ". Give it a default value, or make it nullable."
                            : "column \"" + row.columns().get(value.positions().get(0))
                                    + "\" is NULL. Make it nullable."));
        }
        return argument;
    }

    /** Finds columns by their exact names, or else without regard to case and underscores. */
    private static final class Positions {

        private final Map<String, Integer> positions = new HashMap<>();

        Positions(List<String> columns) {
            IntStream.range(0, columns.size()).forEach(i -> positions.put(columns.get(i), i));
            IntStream.range(0, columns.size()).forEach(i -> positions.putIfAbsent(bare(columns.get(i)), i));
        }

        /** That of the first name that is there, or -1. */
        int find(List<String> names) {
            return names.stream()
                    .mapToInt(name -> positions.getOrDefault(name, positions.getOrDefault(bare(name), -1)))
                    .filter(position -> position >= 0)
                    .findFirst()
                    .orElse(-1);
        }

        private static String bare(String name) {
            return name.replace("_", "").toLowerCase(Locale.ROOT);
        }
    }
}

package dev.observer;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;

/**
 * The values of one row, by column name and in table order. It is immutable.
 *
 * <pre>{@code
 * long id = change.key().get("id", Long.class);
 * Order order = change.after().as(Order.class);
 * }</pre>
 */
public final class Row implements Serializable {

    private static final long serialVersionUID = 1L;

    static final Row EMPTY = of(Map.of());

    private final String[] columns;
    private final @Nullable Object[] values;

    /** See {@link TimeConversions#convert}. It is serializable. */
    private final @Nullable BiFunction<Object, Class<?>, Object> timeReader;

    private Row(
            String[] columns, @Nullable Object[] values, @Nullable BiFunction<Object, Class<?>, Object> timeReader) {
        this.timeReader = timeReader;
        this.columns = columns;
        this.values = values;
    }

    /** Copies the map, in its iteration order. Values may be null. */
    public static Row of(Map<String, ? extends @Nullable Object> values) {
        return of(values, null);
    }

    // RowFactory calls this through a method handle, which keeps it out of the public API.
    static Row of(
            Map<String, ? extends @Nullable Object> values, @Nullable BiFunction<Object, Class<?>, Object> timeReader) {
        String[] columns = new String[values.size()];
        @Nullable Object[] copies = new Object[columns.length];
        int index = 0;
        for (Map.Entry<String, ?> entry : values.entrySet()) {
            columns[index] = requireNonNull(entry.getKey(), "A column's name must not be null");
            copies[index++] = copy(entry.getValue());
        }
        return new Row(columns, copies, timeReader);
    }

    /**
     * The value of the column with exactly this name, or else with this name in another case.
     *
     * @throws IllegalArgumentException if there is no such column
     */
    public @Nullable Object get(String column) {
        return copy(values[indexOf(column)]);
    }

    /**
     * The value of the column as the given type: a number, an enum, a UUID, a boolean, a time and so on.
     *
     * @throws IllegalArgumentException if there is no such column, or its value does not fit the type
     */
    @SuppressWarnings("unchecked")
    public <T> @Nullable T get(String column, Class<T> type) {
        return (T) convert(column, TypeDescriptor.valueOf(type), Conversions.NONE);
    }

    @Nullable
    Object convert(
            String column,
            TypeDescriptor type,
            BiFunction<Function<Class<?>, Object>, TypeDescriptor, @Nullable Object> custom) {
        return Conversions.convert(column, get(column), type, timeReader, custom);
    }

    List<String> columns() {
        return List.of(columns);
    }

    /**
     * This row as a record, a bean or an entity. The column {@code unit_price} fills {@code unitPrice}, or whatever has
     * a {@code @Column} of that name. A column that fills nothing is left out, and a constructor's parameter that has no
     * column gets null or an empty {@code Optional}.
     *
     * @throws IllegalArgumentException if no column fills anything, a primitive parameter has no column, or a value
     *     does not fit
     */
    public <T> T as(Class<T> type) {
        return binding(type, Conversions.NONE).apply(this);
    }

    // RowFactory calls this through a method handle too.
    static <T> Function<Row, T> binding(
            Class<T> type, BiFunction<Function<Class<?>, Object>, TypeDescriptor, @Nullable Object> custom) {
        return RowBinder.binding(type, custom);
    }

    /** An unmodifiable map in table order. */
    public Map<String, @Nullable Object> asMap() {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < columns.length; i++) {
            map.put(columns[i], copy(values[i]));
        }
        return Collections.unmodifiableMap(map);
    }

    /** What Jackson writes. Times are text, since Jackson 2 cannot write them without a module. */
    @JsonValue
    Map<String, @Nullable Object> json() {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < columns.length; i++) {
            map.put(columns[i], json(values[i]));
        }
        return map;
    }

    private static @Nullable Object json(@Nullable Object value) {
        if (value instanceof OffsetDateTime time) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
        }
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        }
        if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Row::json).toList();
        }
        return value instanceof Temporal ? value.toString() : copy(value);
    }

    /** The columns of this row that the other lacks, or holds with another value. */
    Set<String> differingFrom(Row other) {
        Set<String> differing = new LinkedHashSet<>();
        boolean sameColumns = Arrays.equals(columns, other.columns);
        for (int i = 0; i < columns.length; i++) {
            int there = sameColumns ? i : Arrays.asList(other.columns).indexOf(columns[i]);
            if (there < 0 || !same(values[i], other.values[there])) {
                differing.add(columns[i]);
            }
        }
        return Collections.unmodifiableSet(differing);
    }

    private int indexOf(String column) {
        int ignoringCase = -1;
        for (int i = 0; i < columns.length; i++) {
            if (columns[i].equals(column)) {
                return i;
            }
            if (ignoringCase < 0 && columns[i].equalsIgnoreCase(column)) {
                ignoringCase = i;
            }
        }
        if (ignoringCase < 0) {
            throw new IllegalArgumentException(
                    "This row has no column \"" + column + "\". Its columns are " + Arrays.toString(columns) + ".");
        }
        return ignoringCase;
    }

    // One event goes to many listeners, so none of them may get hold of a mutable value.
    private static @Nullable Object copy(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        return value instanceof List<?> list ? list.stream().map(Row::copy).toList() : value;
    }

    private static boolean same(@Nullable Object left, @Nullable Object right) {
        if (left instanceof List<?> these && right instanceof List<?> those) {
            return these.size() == those.size()
                    && IntStream.range(0, these.size()).allMatch(i -> same(these.get(i), those.get(i)));
        }
        return Objects.deepEquals(left, right);
    }

    private static int hash(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.stream().mapToInt(Row::hash).reduce(1, (sum, next) -> 31 * sum + next);
        }
        return value instanceof byte[] bytes ? Arrays.hashCode(bytes) : Objects.hashCode(value);
    }

    /** Rows are equal when they have the same columns and values, in any order. Byte arrays compare by content. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Row row
                && columns.length == row.columns.length
                && differingFrom(row).isEmpty();
    }

    @Override
    public int hashCode() {
        return IntStream.range(0, columns.length)
                .map(i -> columns[i].hashCode() ^ hash(values[i]))
                .sum();
    }

    /** The columns with their values. An event's own text has no values. */
    @Override
    public String toString() {
        return asMap().toString();
    }
}

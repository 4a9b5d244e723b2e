package dev.observer;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.observer.internal.binding.Conversion;
import dev.observer.internal.binding.RowValues;
import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.binding.TypeMappings;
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
import java.util.Set;
import java.util.function.BiFunction;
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

    /** A {@link TimeReader}. Its declared type is part of the serialized form. */
    private final @Nullable BiFunction<Object, Class<?>, Object> timeReader;

    private Row(RowValues content) {
        this.columns = content.columnArray();
        this.values = content.valueArray();
        this.timeReader = content.timeReader();
    }

    /** Copies the map, in its iteration order. Values may be null. */
    public static Row of(Map<String, ? extends @Nullable Object> values) {
        return new Row(RowValues.of(values));
    }

    /**
     * The value of the column with exactly this name, or else with this name in another case.
     *
     * @throws IllegalArgumentException if there is no such column
     */
    public @Nullable Object get(String column) {
        return RowValues.copy(values[indexOf(column)]);
    }

    /**
     * The value of the column as the given type: a number, an enum, a UUID, a boolean, a time and so on.
     *
     * @throws IllegalArgumentException if there is no such column, or its value does not fit the type
     */
    @SuppressWarnings("unchecked")
    public <T> @Nullable T get(String column, Class<T> type) {
        return (T) content().convert(indexOf(column), TypeDescriptor.valueOf(type), Conversion.NONE);
    }

    /**
     * This row as a record, a bean or an entity. The column {@code unit_price} fills {@code unitPrice}, or whatever has
     * a {@code @Column} of that name. A column that fills nothing is left out, and a constructor's parameter that has no
     * column gets null or an empty {@code Optional}. An entity of the running application is read by Hibernate's mapping.
     *
     * @throws IllegalArgumentException if no column fills anything, a primitive parameter has no column, a value does
     *     not fit, or the row does not show what JPA would read
     */
    public <T> T as(Class<T> type) {
        RowValues content = content();
        return type.cast(TypeMappings.of(type).reader(content.columns()).read(content));
    }

    /** An unmodifiable map in table order. */
    public Map<String, @Nullable Object> asMap() {
        return content();
    }

    private RowValues content() {
        return new RowValues(columns, values, (TimeReader) timeReader);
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
        return value instanceof Temporal ? value.toString() : RowValues.copy(value);
    }

    /** The columns of this row that the other lacks, or holds with another value. */
    Set<String> differingFrom(Row other) {
        Set<String> differing = new LinkedHashSet<>();
        boolean sameColumns = Arrays.equals(columns, other.columns);
        for (int i = 0; i < columns.length; i++) {
            int there = sameColumns ? i : Arrays.asList(other.columns).indexOf(columns[i]);
            if (there < 0 || !RowValues.same(values[i], other.values[there])) {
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
                .map(i -> columns[i].hashCode() ^ RowValues.hash(values[i]))
                .sum();
    }

    /** The columns with their values. An event's own text has no values. */
    @Override
    public String toString() {
        return asMap().toString();
    }
}

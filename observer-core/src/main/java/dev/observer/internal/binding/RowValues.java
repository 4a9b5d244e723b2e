package dev.observer.internal.binding;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ObjectUtils;

/**
 * What a {@code Row} holds. It is an unmodifiable map so that it can pass through {@code Row.of} and {@code Row.asMap},
 * and the API needs no method that only Observer would call. Nobody may change its arrays.
 */
public final class RowValues extends AbstractMap<String, @Nullable Object> implements Serializable {

    private static final long serialVersionUID = 1L;

    private final String[] columns;
    private final @Nullable Object[] values;
    private final @Nullable TimeReader timeReader;

    /** Made when first needed, since binding goes by position. */
    private @Nullable Map<String, @Nullable Object> map;

    public RowValues(String[] columns, @Nullable Object[] values, @Nullable TimeReader timeReader) {
        this.columns = columns;
        this.values = values;
        this.timeReader = timeReader;
    }

    /** The map itself if it came from a row, and otherwise a copy. */
    public static RowValues of(Map<String, ? extends @Nullable Object> map) {
        return map instanceof RowValues values ? values : copyOf(map, null);
    }

    public static RowValues copyOf(Map<String, ? extends @Nullable Object> map, @Nullable TimeReader timeReader) {
        String[] columns = new String[map.size()];
        @Nullable Object[] copies = new Object[columns.length];
        int index = 0;
        for (Map.Entry<String, ?> entry : map.entrySet()) {
            columns[index] = requireNonNull(entry.getKey(), "A column's name must not be null");
            copies[index++] = kept(entry.getValue());
        }
        return new RowValues(columns, copies, timeReader);
    }

    public static RowValues copyOf(String[] columns, @Nullable Object[] values, @Nullable TimeReader timeReader) {
        @Nullable Object[] copies = new Object[columns.length];
        for (int i = 0; i < copies.length; i++) {
            copies[i] = kept(values[i]);
        }
        return new RowValues(columns, copies, timeReader);
    }

    private static @Nullable Object kept(@Nullable Object value) {
        return value instanceof BytesWithText ? value : copy(value);
    }

    /** One event goes to many listeners, so none of them may get hold of a mutable value. */
    public static @Nullable Object copy(@Nullable Object value) {
        // First, because a failed test for an interface is slow.
        if (value instanceof String || value instanceof Number) {
            return value;
        }
        if (value instanceof BytesWithText both) {
            return both.bytes();
        }
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        return value instanceof List<?> list
                ? list.stream().map(RowValues::copy).toList()
                : value;
    }

    /** Arrays compare by content, also within lists. */
    public static boolean same(@Nullable Object left, @Nullable Object right) {
        if (left instanceof String || left instanceof Number) {
            return left.equals(right);
        }
        if (left instanceof List<?> these && right instanceof List<?> those) {
            boolean same = these.size() == those.size();
            for (int i = 0; same && i < these.size(); i++) {
                same = same(these.get(i), those.get(i));
            }
            return same;
        }
        return Objects.deepEquals(comparable(left), comparable(right));
    }

    /** Equal for values that are the {@link #same}. */
    public static int hash(@Nullable Object value) {
        if (value instanceof String || value instanceof Number) {
            return value.hashCode();
        }
        if (value instanceof List<?> list) {
            int sum = 1;
            for (int i = 0; i < list.size(); i++) {
                sum = 31 * sum + hash(list.get(i));
            }
            return sum;
        }
        return ObjectUtils.nullSafeHashCode(comparable(value));
    }

    private static @Nullable Object comparable(@Nullable Object value) {
        return value instanceof BytesWithText both ? both.bytes() : value;
    }

    public String[] columnArray() {
        return columns;
    }

    public @Nullable Object[] valueArray() {
        return values;
    }

    public @Nullable TimeReader timeReader() {
        return timeReader;
    }

    public List<String> columns() {
        return Collections.unmodifiableList(Arrays.asList(columns));
    }

    /** These of its columns, with their values as the database gave them. */
    public RowValues only(List<String> names) {
        Object[] some = names.stream()
                .map(name -> values[Arrays.asList(columns).indexOf(name)])
                .toArray();
        return new RowValues(names.toArray(new String[0]), some, timeReader);
    }

    /** The value at this position, as the given type. */
    public @Nullable Object convert(int index, TypeDescriptor type, Conversion custom) {
        return Conversions.convert(columns[index], kept(values[index]), type, timeReader, custom);
    }

    @Override
    public Set<Map.Entry<String, @Nullable Object>> entrySet() {
        return map().entrySet();
    }

    @Override
    public @Nullable Object get(@Nullable Object column) {
        return map().get(column);
    }

    @Override
    public boolean containsKey(@Nullable Object column) {
        return map().containsKey(column);
    }

    private Map<String, @Nullable Object> map() {
        Map<String, @Nullable Object> made = map;
        if (made == null) {
            Map<String, @Nullable Object> copies = new LinkedHashMap<>();
            for (int i = 0; i < columns.length; i++) {
                copies.put(columns[i], copy(values[i]));
            }
            made = Collections.unmodifiableMap(copies);
            map = made;
        }
        return made;
    }

    // A user may store what asMap returned, and this class is no part of the API.
    private Object writeReplace() {
        return map();
    }
}

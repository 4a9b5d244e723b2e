package dev.observer.internal.schema;

import dev.observer.Row;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ReflectionUtils;

/** Makes the rows of one database, which know how its driver stores a time. */
public final class RowFactory {

    /** For a database whose values say by their types what they are. */
    public static final RowFactory PLAIN = new RowFactory(null);

    // Row's factory for this is package-private, since no user needs it.
    private static final MethodHandle ROW_OF = findFactory();

    private static final MethodHandle BINDING = findBinding();

    private final @Nullable TimeReader timeReader;

    /**
     * Converts a column's value before {@link Row}'s own conversions are tried. Its first argument gives the stored
     * value as any type that {@link Row#get(String, Class)} can. It returns that for {@code Object.class} if it has
     * nothing to say.
     */
    public interface Conversion extends BiFunction<Function<Class<?>, Object>, TypeDescriptor, @Nullable Object> {}

    /**
     * Given a stored value and the type of time that is wanted, returns a time, or the value itself if the driver's
     * settings have nothing to say about it. It is serialized with its rows.
     */
    public interface TimeReader extends BiFunction<Object, Class<?>, Object>, Serializable {}

    public RowFactory(@Nullable TimeReader timeReader) {
        this.timeReader = timeReader;
    }

    public Row of(Map<String, ? extends @Nullable Object> values) {
        try {
            return (Row) ROW_OF.invokeExact(values, (BiFunction<Object, Class<?>, Object>) timeReader);
        } catch (Throwable failure) {
            ReflectionUtils.rethrowRuntimeException(failure);
            throw new IllegalStateException(failure);
        }
    }

    /** As {@link Row#as}, with a conversion that comes first. It fails at once if it cannot make such a class. */
    @SuppressWarnings("unchecked")
    public static <T> Function<Row, T> binding(Class<T> type, Conversion conversion) {
        try {
            return (Function<Row, T>) BINDING.invoke(type, conversion);
        } catch (Throwable failure) {
            ReflectionUtils.rethrowRuntimeException(failure);
            throw new IllegalStateException(failure);
        }
    }

    /** Whether the driver's settings make this value a time. */
    public boolean readsAsTime(Object value) {
        return timeReader != null && !timeReader.apply(value, Object.class).equals(value);
    }

    private static MethodHandle findFactory() {
        try {
            return MethodHandles.privateLookupIn(Row.class, MethodHandles.lookup())
                    .findStatic(Row.class, "of", MethodType.methodType(Row.class, Map.class, BiFunction.class));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static MethodHandle findBinding() {
        try {
            MethodHandles.Lookup api = MethodHandles.privateLookupIn(Row.class, MethodHandles.lookup());
            return api.findStatic(
                    Row.class, "binding", MethodType.methodType(Function.class, Class.class, BiFunction.class));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }
}

package dev.observer.internal.schema;

import dev.observer.Row;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Makes the rows of one database, which know how its driver stores a time. */
public final class RowFactory {

    /** For a database whose values say by their types what they are. */
    public static final RowFactory PLAIN = new RowFactory(null);

    // Row's factory for this is package-private, since no user needs it.
    private static final MethodHandle ROW_OF = findFactory();

    private final @Nullable TimeReader timeReader;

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
}

package dev.observer.internal.binding;

import java.io.Serializable;
import java.util.function.BiFunction;

/**
 * Given a stored value and the type of time that is wanted, returns a time, or the value itself if the driver's
 * settings have nothing to say about it. It is serialized with its rows.
 */
public interface TimeReader extends BiFunction<Object, Class<?>, Object>, Serializable {

    /** The same, for a reader to which the column makes a difference. */
    default Object read(String column, Object stored, Class<?> wanted) {
        return apply(stored, wanted);
    }
}

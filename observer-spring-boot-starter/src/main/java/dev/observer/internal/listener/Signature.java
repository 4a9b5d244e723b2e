package dev.observer.internal.listener;

import dev.observer.Change;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.internal.support.ConfigurationException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.springframework.core.ResolvableType;

/** What a {@code @ChangeListener} method takes. */
enum Signature {
    EVENT,
    LIST,
    KEYS,
    NOTHING;

    static Signature of(Method method) {
        int count = KotlinFunctions.parameterCount(method);
        if (count == 0) {
            return NOTHING;
        }
        ResolvableType parameter = ResolvableType.forMethodParameter(method, 0);
        if (count == 1
                && (DatabaseEvent.class.isAssignableFrom(parameter.toClass()) || parameter.toClass() == Change.class)) {
            return EVENT;
        }
        if (count == 1
                && parameter.toClass() == List.class
                && (parameter.resolveGeneric(0) == RowChange.class || parameter.resolveGeneric(0) == Change.class)) {
            return LIST;
        }
        if (count == 1 && parameter.toClass() == Set.class) {
            return KEYS;
        }
        throw new ConfigurationException(
                "@ChangeListener method " + ChangeListenerMethod.describe(method)
                        + " has parameters that no event can fill: "
                        + Arrays.stream(method.getGenericParameterTypes())
                                .limit(count)
                                .map(type -> type.getTypeName())
                                .toList()
                        + ".",
                "Give it one Change<T>, RowChange, ChangeSet, SchemaChange, ChangesMissed or DatabaseEvent, a List of Change<T> or of RowChange, a Set of keys, or no parameter.");
    }
}

package dev.observer.internal.listener;

import dev.observer.Change;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.binding.Conversion;
import dev.observer.internal.binding.RowBinder;
import dev.observer.internal.binding.RowValues;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** A listener's {@code Change<T>} or {@code List<Change<T>>}. */
final class TypedParameter {

    private final Class<?> type;
    private final Function<RowValues, ?> binding;

    private TypedParameter(Class<?> type, Function<RowValues, ?> binding) {
        this.type = type;
        this.binding = binding;
    }

    /** Null if the method takes something else. */
    static @Nullable TypedParameter of(BeanMethod target, Conversion conversion) {
        ResolvableType parameter = target.method().getParameterCount() == 1 ? target.parameter() : ResolvableType.NONE;
        ResolvableType change = parameter.toClass() == List.class ? parameter.getGeneric(0) : parameter;
        if (change.toClass() != Change.class) {
            return null;
        }
        Class<?> type = change.getGeneric(0).toClass();
        String problem = "@ChangeListener method " + ChangeListenerMethod.describe(target.method()) + " takes " + change
                + ", and no row can be bound to that.";
        String remedy = "Name a record, an entity, or a class with one constructor or one without parameters, as in"
                + " Change<Order>. For plain rows take a RowChange.";
        if (Modifier.isAbstract(type.getModifiers())
                || type.isEnum()
                || type == Row.class
                || type.getName().startsWith("java.")) {
            throw new ConfigurationException(problem, remedy);
        }
        try {
            return new TypedParameter(type, RowBinder.binding(type, conversion));
        } catch (IllegalStateException unusable) {
            throw new ConfigurationException(problem + " " + unusable.getMessage() + ".", remedy, unusable);
        }
    }

    TablePattern table(String origin) {
        return TableOfType.of(type, origin + ", by its type " + type.getSimpleName() + ",");
    }

    /** Each call makes objects of its own, since they need not be immutable. */
    Change<Object> bind(RowChange change) {
        Row before = change.before();
        Row after = change.after();
        return Change.builder(change)
                .before(before == null ? null : binding.apply(RowValues.of(before.asMap())))
                .after(after == null ? null : binding.apply(RowValues.of(after.asMap())))
                .build();
    }
}

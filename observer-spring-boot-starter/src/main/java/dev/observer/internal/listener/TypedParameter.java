package dev.observer.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.Change;
import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.binding.Conversion;
import dev.observer.internal.binding.RowBinder;
import dev.observer.internal.binding.TypeMapping;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.hibernate.Entities;
import dev.observer.internal.hibernate.MappedEntity;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** A listener's {@code Change<T>} or {@code List<Change<T>>}. */
final class TypedParameter {

    private static final String UNBINDABLE = "Name a record, an entity, or a class with one constructor or one without"
            + " parameters, as in Change<Order>. For plain rows take a RowChange.";

    private final Class<?> type;
    private final String origin;
    private final Conversion conversion;
    private final Entities entities;

    /** By the names of their DataSources. */
    private final Map<String, TypedRows> rows = new ConcurrentHashMap<>();

    private TypedParameter(Class<?> type, String origin, Conversion conversion, Entities entities) {
        this.type = type;
        this.origin = origin;
        this.conversion = conversion;
        this.entities = entities;
    }

    /** Null if the method takes something else. */
    static @Nullable TypedParameter of(BeanMethod target, Conversion conversion, Entities entities) {
        ResolvableType parameter = target.parameterCount() == 1 ? target.parameter() : ResolvableType.NONE;
        ResolvableType change = parameter.toClass() == List.class ? parameter.getGeneric(0) : parameter;
        if (change.toClass() != Change.class) {
            return null;
        }
        Class<?> type = change.getGeneric(0).toClass();
        String origin = "@ChangeListener method " + ChangeListenerMethod.describe(target.method()) + " takes " + change;
        if (type.isInterface()
                || type.isEnum()
                || type == Row.class
                || type.getName().startsWith("java.")) {
            throw unbindable(origin);
        }
        return new TypedParameter(type, origin, conversion, entities);
    }

    private static ConfigurationException unbindable(String origin) {
        return new ConfigurationException(origin + ", and no row can be bound to that.", UNBINDABLE);
    }

    static ConfigurationException unfillable(String origin, String obstacle) {
        return new ConfigurationException(
                origin + ". " + obstacle,
                "You can name the table in tables and take a record of its columns, or a RowChange, and load the entity by its key.");
    }

    /** As far as it can be told before Hibernate is built. */
    TablePattern likelyTable(String method) {
        return TableOfType.of(type, tableOrigin(method), entities);
    }

    /** Null unless Hibernate maps the type. */
    @Nullable
    TablePattern mappedTable(String method, String dataSource) {
        MappedEntity entity = entity(dataSource);
        return entity == null ? null : entity.table(tableOrigin(method));
    }

    private String tableOrigin(String method) {
        return method + ", by its type " + type.getSimpleName() + ",";
    }

    private @Nullable MappedEntity entity(String dataSource) {
        MappedEntity entity = entities.find(type, dataSource);
        if (entity != null && entity.obstacle() != null) {
            throw unfillable(origin, entity.obstacle());
        }
        return entity;
    }

    void attach(Engine engine, TableFilter tables, Selection selection) {
        MappedEntity entity = entity(engine.name());
        TypeMapping mapping = entity != null ? entity.mapping() : byAnnotations();
        rows.put(engine.name(), new TypedRows(origin, mapping, engine, tables, selection));
    }

    private TypeMapping byAnnotations() {
        if (Modifier.isAbstract(type.getModifiers())) {
            throw unbindable(origin);
        }
        try {
            return new RowBinder(type, conversion);
        } catch (IllegalStateException unusable) {
            throw new ConfigurationException(
                    unbindable(origin).problem() + " " + unusable.getMessage() + ".", UNBINDABLE, unusable);
        }
    }

    TypedRows rows(String dataSource) {
        return requireNonNull(rows.get(dataSource));
    }

    /**
     * The change as it concerns this type, which may have only some of its table's rows. Null if it is of another class. A
     * row whose class an update changes is inserted for the one and deleted for the other.
     */
    @Nullable
    RowChange narrow(RowChange change) {
        TypedRows typed = rows(change.dataSource());
        Row before = change.before();
        Row after = change.after();
        if (!typed.sharesTable() || (before == null && after == null)) {
            return change;
        }
        boolean was = before != null && typed.accepts(change, before);
        boolean is = after != null && typed.accepts(change, after);
        if (!was && !is) {
            return null;
        }
        return change.operation() != Operation.UPDATE || was == is ? change : half(change, is);
    }

    private static RowChange half(RowChange update, boolean inserted) {
        boolean inDefaultSchema = update.affects(new NamePattern(update.table(), true).toString());
        RowChange.Builder builder = RowChange.builder(inserted ? Operation.INSERT : Operation.DELETE, update.table())
                .dataSource(update.dataSource())
                .defaultSchema(inDefaultSchema ? update.schema() : "")
                .schema(update.schema())
                .position(update.position())
                .occurredAt(update.occurredAt())
                .context(update.context())
                .key(update.key())
                .before(inserted ? null : update.before())
                .after(inserted ? update.after() : null);
        update.rowId().ifPresent(builder::rowId);
        return builder.build();
    }

    /** Each call makes objects of its own, since they need not be immutable. */
    Change<Object> bind(RowChange change) {
        TypedRows typed = rows(change.dataSource());
        Row before = change.before();
        Row after = change.after();
        return Change.builder(change)
                .before(before == null ? null : typed.read(change, before))
                .after(after == null ? null : typed.read(change, after))
                .build();
    }
}

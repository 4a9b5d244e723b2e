package dev.observer.internal.hibernate;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.EntityIdentifierMapping;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.NonAggregatedIdentifierMapping;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.metamodel.mapping.VirtualModelPart;
import org.hibernate.metamodel.spi.EmbeddableInstantiator;
import org.hibernate.metamodel.spi.ValueAccess;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.property.access.spi.PropertyAccess;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;

/** Walks Hibernate's mapping of an entity once, and makes from it what fills that entity from a row. */
final class Attributes {

    /** Hibernate 6 also passes its factory. */
    private static final Method INSTANTIATE = Arrays.stream(EmbeddableInstantiator.class.getMethods())
            .filter(method -> method.getName().equals("instantiate"))
            .findFirst()
            .orElseThrow();

    private final SessionFactoryImplementor factory;
    private final Extraction extraction;
    private final @Nullable String table;
    private final List<MappedColumn> columns = new ArrayList<>();
    private @Nullable String obstacle;

    /** An attribute's value, and the columns that it comes from. */
    private record Value(List<MappedColumn> columns, Function<MappedRow, @Nullable Object> reader) {

        static final Value NONE = new Value(List.of(), row -> null);

        boolean isIn(MappedRow row) {
            // Asked for each property of each row, where a stream would cost more than reading the value.
            for (MappedColumn column : columns) {
                if (row.has(column)) {
                    return true;
                }
            }
            return false;
        }
    }

    private record Assignment(String property, Value value, BiConsumer<Object, @Nullable Object> setter) {}

    /** Makes objects of one entity class. */
    static final class Instance {

        private final Constructor<?> constructor;
        private final List<Assignment> assignments;

        private Instance(Class<?> type, List<Assignment> assignments) {
            try {
                this.constructor = ReflectionUtils.accessibleConstructor(type);
            } catch (NoSuchMethodException failure) {
                throw new IllegalArgumentException(
                        type.getName() + " needs a constructor without parameters.", failure);
            }
            this.assignments = assignments;
        }

        Object read(MappedRow row) {
            Object entity = BeanUtils.instantiateClass(constructor);
            for (Assignment assignment : assignments) {
                if (assignment.value().isIn(row)) {
                    Object value = assignment.value().reader().apply(row);
                    try {
                        assignment.setter().accept(entity, value);
                    } catch (RuntimeException failure) {
                        throw notSet(assignment.property(), failure);
                    }
                }
            }
            return entity;
        }
    }

    /** {@code table} is the one that every column must be in, or null if that is certain. */
    Attributes(SessionFactoryImplementor factory, @Nullable String table) {
        this.factory = factory;
        this.extraction = new Extraction(factory);
        this.table = table;
    }

    List<MappedColumn> columns() {
        return columns;
    }

    /** The first reason found why one row is not enough. */
    @Nullable
    String obstacle() {
        return obstacle;
    }

    void refuse(String reason) {
        obstacle = obstacle != null ? obstacle : reason;
    }

    Instance entity(EntityPersister entity) {
        List<Assignment> assignments = new ArrayList<>(identifier(entity, "", UnaryOperator.identity()));
        for (AttributeMapping attribute : attributesOf(entity)) {
            if (!isSynthetic(attribute)) {
                assignments.add(assignment(attribute, "", UnaryOperator.identity()));
            }
        }
        return new Instance(entity.getMappedClass(), assignments);
    }

    /** Reads an id as {@code find} takes it, or an attribute that a foreign key refers to. */
    Function<MappedRow, @Nullable Object> key(ModelPart key) {
        Value value = key instanceof NonAggregatedIdentifierMapping several
                ? embeddable(several.getMappedIdEmbeddableTypeDescriptor(), "id", UnaryOperator.identity())
                : value(key, "id", UnaryOperator.identity());
        return value.reader();
    }

    private static List<AttributeMapping> attributesOf(ManagedMappingType type) {
        return IntStream.range(0, type.getNumberOfAttributeMappings())
                .mapToObj(type::getAttributeMapping)
                .toList();
    }

    /** Hibernate adds attributes that the class does not have, such as the owner of a one-way {@code @OneToMany}. */
    private static boolean isSynthetic(AttributeMapping attribute) {
        return attribute instanceof VirtualModelPart
                || attribute.getPropertyAccess().getClass().getName().contains("BackRef");
    }

    /** {@code source} gives the column of the row that stands for a mapped one, as a foreign key does for its target. */
    private List<Assignment> identifier(
            EntityMappingType entity, String path, UnaryOperator<SelectableMapping> source) {
        EntityIdentifierMapping id = entity.getIdentifierMapping();
        if (id instanceof NonAggregatedIdentifierMapping several) {
            return attributesOf(several.getEmbeddableTypeDescriptor()).stream()
                    .map(attribute -> assignment(attribute, path, source))
                    .toList();
        }
        String name = path + id.getAttributeName();
        return List.of(
                new Assignment(name, value(id, name, source), (owner, value) -> id.setIdentifier(owner, value, null)));
    }

    private Assignment assignment(AttributeMapping attribute, String path, UnaryOperator<SelectableMapping> source) {
        String name = path + attribute.getAttributeName();
        return new Assignment(name, value(attribute, name, source), (owner, value) -> {
            attribute.setValue(owner, value);
            if (value != null && attribute instanceof EmbeddableValuedModelPart embedded) {
                injectParent(embedded, value, owner);
            }
        });
    }

    // What replaces the setter is not in Hibernate 6.
    @SuppressWarnings("removal")
    private static void injectParent(EmbeddableValuedModelPart embedded, Object value, Object owner) {
        PropertyAccess parent = embedded.getParentInjectionAttributePropertyAccess();
        if (parent != null) {
            parent.getSetter().set(value, owner);
        }
    }

    private Value value(ModelPart part, String name, UnaryOperator<SelectableMapping> source) {
        if (part instanceof AttributeMapping attribute && attribute.isPluralAttributeMapping()) {
            return Value.NONE;
        }
        if (part instanceof BasicValuedModelPart basic) {
            return basic(name, source.apply(basic), basic.getJdbcMapping());
        }
        if (part instanceof EmbeddableValuedModelPart embedded) {
            return embeddable(embedded.getEmbeddableTypeDescriptor(), name, source);
        }
        if (part instanceof EntityAssociationMapping association
                && association.getSideNature() == ForeignKeyDescriptor.Nature.KEY) {
            return reference(association, name, source);
        }
        refuse(
                part instanceof EntityAssociationMapping
                        ? "the foreign key of \"" + name + "\" is in another table"
                        : "the association \"" + name + "\" may lead to any class");
        return Value.NONE;
    }

    private Value basic(String name, SelectableMapping selectable, JdbcMapping type) {
        MappedColumn column = column(name, selectable, type);
        return new Value(List.of(column), column::read);
    }

    MappedColumn column(String property, SelectableMapping selectable, JdbcMapping type) {
        if (selectable.isFormula()) {
            refuse("the database computes \"" + property + "\" by a formula");
        } else if (table != null && !table.equals(selectable.getContainingTableExpression())) {
            refuse("\"" + property + "\" is stored in the table " + selectable.getContainingTableExpression());
        }
        MappedColumn column = new MappedColumn(columns.size(), property, selectable, type, extraction);
        columns.add(column);
        return column;
    }

    private Value embeddable(EmbeddableMappingType type, String name, UnaryOperator<SelectableMapping> source) {
        SelectableMapping aggregate = type.getAggregateMapping();
        if (aggregate != null) {
            return basic(name, aggregate, aggregate.getJdbcMapping());
        }
        if (type.isPolymorphic()) {
            refuse("the embeddable \"" + name + "\" has subclasses");
            return Value.NONE;
        }
        List<AttributeMapping> attributes = attributesOf(type);
        List<Value> values = attributes.stream()
                .map(attribute -> value(attribute, name + "." + attribute.getAttributeName(), source))
                .toList();
        List<MappedColumn> within =
                values.stream().flatMap(value -> value.columns().stream()).toList();
        return new Value(within, row -> {
            if (within.stream().noneMatch(row::hasValue)) {
                return null;
            }
            @Nullable Object[] parts = new Object[values.size()];
            for (int i = 0; i < parts.length; i++) {
                parts[i] = values.get(i).isIn(row) ? values.get(i).reader().apply(row) : absent(attributes.get(i));
            }
            return instantiate(type, name, () -> parts);
        });
    }

    /** Null, or for a primitive what a field starts with. */
    private static @Nullable Object absent(AttributeMapping attribute) {
        Class<?> type = attribute.getPropertyAccess().getGetter().getReturnTypeClass();
        return Array.get(Array.newInstance(type, 1), 0);
    }

    private @Nullable Object instantiate(EmbeddableMappingType type, String name, ValueAccess values) {
        EmbeddableInstantiator instantiator = type.getRepresentationStrategy().getInstantiator();
        try {
            return INSTANTIATE.getParameterCount() == 1
                    ? ReflectionUtils.invokeMethod(INSTANTIATE, instantiator, values)
                    : ReflectionUtils.invokeMethod(INSTANTIATE, instantiator, values, factory);
        } catch (RuntimeException failure) {
            throw notSet(name, failure);
        }
    }

    /** An object that has only what the foreign key refers to. */
    private Value reference(
            EntityAssociationMapping association, String name, UnaryOperator<SelectableMapping> source) {
        ForeignKeyDescriptor foreignKey = association.getForeignKeyDescriptor();
        List<SelectableMapping> keys = selectablesOf(foreignKey.getKeyPart());
        List<String> targets = namesOf(foreignKey.getTargetPart());
        UnaryOperator<SelectableMapping> byKey =
                target -> source.apply(keys.get(targets.indexOf(target.getSelectionExpression())));
        EntityMappingType other = association.getAssociatedEntityMappingType();
        boolean byId = targets.containsAll(namesOf(other.getIdentifierMapping()));
        List<Assignment> assignments = new ArrayList<>(byId ? identifier(other, name + ".", byKey) : List.of());
        if (!association.isReferenceToPrimaryKey()) {
            attributesOf(other).stream()
                    .filter(attribute -> !isSynthetic(attribute) && !attribute.isPluralAttributeMapping())
                    .filter(attribute -> !namesOf(attribute).isEmpty() && targets.containsAll(namesOf(attribute)))
                    .forEach(attribute -> assignments.add(assignment(attribute, name + ".", byKey)));
        }
        List<MappedColumn> within = assignments.stream()
                .flatMap(assignment -> assignment.value().columns().stream())
                .toList();
        Function<MappedRow, Object> maker = maker(other.getEntityPersister(), name, assignments, byId);
        return new Value(within, row -> within.stream().allMatch(row::hasValue) ? maker.apply(row) : null);
    }

    private Function<MappedRow, Object> maker(
            EntityPersister other, String name, List<Assignment> assignments, boolean byId) {
        if (assignments.isEmpty()) {
            refuse("the foreign key of \"" + name + "\" refers to no attribute");
        }
        if (!Modifier.isAbstract(other.getMappedClass().getModifiers())) {
            return new Instance(other.getMappedClass(), assignments)::read;
        }
        if (!byId || !other.hasProxy() || other.getIdentifierMapping() instanceof NonAggregatedIdentifierMapping) {
            refuse("the foreign key of \"" + name + "\" does not say which subclass it refers to");
        }
        // The subclass is written in the other row. Hibernate's proxy stands for any of them, and tells its id.
        return row -> other.createProxy(assignments.get(0).value().reader().apply(row), null);
    }

    static List<SelectableMapping> selectablesOf(ModelPart part) {
        List<SelectableMapping> selectables = new ArrayList<>();
        part.forEachSelectable((index, selectable) -> selectables.add(selectable));
        return selectables;
    }

    static List<String> namesOf(ModelPart part) {
        return selectablesOf(part).stream()
                .map(SelectableMapping::getSelectionExpression)
                .toList();
    }

    // The cause stays out, since it may quote the value.
    private static IllegalArgumentException notSet(String property, RuntimeException failure) {
        return new IllegalArgumentException("Hibernate could not set \"" + property + "\" ("
                + failure.getClass().getName() + "). If its column can be null, it must not be primitive.");
    }
}

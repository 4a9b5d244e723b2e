package dev.observer.internal.hibernate;

import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.binding.RowValues;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.dialect.MySQLDialect;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.NonAggregatedIdentifierMapping;
import org.jspecify.annotations.Nullable;

/** Finds the entries of one region that a row change outdates. */
@FunctionalInterface
interface CacheKeys {
    CacheKeys UNKNOWN = change -> null;

    /** Those whose values are equal in Java whenever they are in SQL, unlike decimals and times. */
    Set<Class<?>> EXACT_TYPES = Set.of(
            Long.class,
            Integer.class,
            Short.class,
            Byte.class,
            BigInteger.class,
            Boolean.class,
            UUID.class,
            LocalDate.class,
            byte[].class);

    /** Null if they cannot be told, so that the region must be cleared. */
    @Nullable
    List<Object> of(RowChange change);

    /** For entries that only these columns' changing, or the row's going, can outdate. */
    static CacheKeys unlessUnchanged(List<String> columns) {
        return change -> {
            Row after = change.after();
            if (change.operation() == Operation.INSERT) {
                return List.of();
            }
            if (after == null) {
                return null;
            }
            List<String> present = RowValues.of(after.asMap()).columns();
            Set<String> changed = change.changedColumns();
            return columns.stream()
                            .mapToInt(column -> SqlNames.position(SqlNames.column(column), present))
                            .allMatch(position -> position >= 0 && !changed.contains(present.get(position)))
                    ? List.of()
                    : null;
        };
    }

    /**
     * For entries that are kept by an id or another attribute.
     *
     * @param columns the row's columns that hold it, in the order of its own
     * @param cacheKey makes Hibernate's key of its value
     */
    static CacheKeys by(
            SessionFactoryImplementor factory, ModelPart key, List<String> columns, UnaryOperator<Object> cacheKey) {
        List<String> own = Attributes.namesOf(key);
        if (own.size() != columns.size() || hasTenants(factory) || !isExact(factory, key)) {
            return UNKNOWN;
        }
        Attributes attributes = new Attributes(factory, null);
        Function<MappedRow, @Nullable Object> reader = attributes.key(key);
        List<String> ownNames =
                own.stream().map(name -> SqlNames.column(name).text()).toList();
        if (attributes.obstacle() != null
                || attributes.columns().stream()
                        .anyMatch(column -> column.obstacle() != null || !ownNames.contains(column.name()))) {
            return UNKNOWN;
        }
        var sources = attributes.columns().stream()
                .map(column -> SqlNames.column(columns.get(ownNames.indexOf(column.name()))))
                .toList();
        return change -> {
            List<Object> keys = new ArrayList<>();
            for (Row row : rowsOf(change)) {
                RowValues values = RowValues.of(row.asMap());
                int[] positions = new int[sources.size()];
                boolean complete = true;
                for (int i = 0; i < positions.length; i++) {
                    positions[i] = SqlNames.position(sources.get(i), values.columns());
                    if (positions[i] < 0 || isPadded(values.valueArray()[positions[i]])) {
                        return null;
                    }
                    complete &= values.valueArray()[positions[i]] != null;
                }
                Object value = complete ? reader.apply(new MappedRow(values, positions)) : null;
                if (value != null) {
                    keys.add(cacheKey.apply(value));
                }
            }
            return keys;
        };
    }

    private static List<Row> rowsOf(RowChange change) {
        List<Row> rows = Stream.concat(Stream.ofNullable(change.before()), Stream.ofNullable(change.after()))
                .toList();
        return rows.isEmpty() ? List.of(change.key()) : rows;
    }

    /** A CHAR column matches its value with or without the padding. */
    private static boolean isPadded(@Nullable Object value) {
        return value instanceof String text && text.endsWith(" ");
    }

    /** The session's tenant is a part of each key. */
    private static boolean hasTenants(SessionFactoryImplementor factory) {
        return factory.getCurrentTenantIdentifierResolver() != null
                || factory.getDefinedFilterNames().contains("_tenantId");
    }

    private static boolean isExact(SessionFactoryImplementor factory, ModelPart key) {
        if (key instanceof NonAggregatedIdentifierMapping several) {
            // For an association, an id class may hold either the entity or its id.
            EmbeddableMappingType parts = several.getEmbeddableTypeDescriptor();
            if (!several.hasContainingClass()
                    || !IntStream.range(0, parts.getNumberOfAttributeMappings())
                            .allMatch(i -> parts.getAttributeMapping(i) instanceof BasicValuedModelPart)) {
                return false;
            }
        }
        // MySQL ignores case and accents by default, so a row may be cached under another spelling than its own.
        boolean exactText = !(factory.getJdbcServices().getDialect() instanceof MySQLDialect);
        return Attributes.selectablesOf(key).stream()
                .map(column -> column.getJdbcMapping().getJdbcJavaType().getJavaTypeClass())
                .allMatch(type -> EXACT_TYPES.contains(type)
                        || type.isEnum()
                        || (exactText && (type.equals(String.class) || type.equals(Character.class))));
    }
}

package dev.observer.internal.hibernate;

import dev.observer.internal.binding.RowValues;
import dev.observer.internal.binding.TypeMapping;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.HibernateException;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.DiscriminatorValueDetails;
import org.hibernate.metamodel.mapping.EntityDiscriminatorMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.JoinedSubclassEntityPersister;
import org.hibernate.persister.entity.UnionSubclassEntityPersister;
import org.jspecify.annotations.Nullable;

/** Fills an entity, or the subclass that a row's discriminator names. */
final class EntityMapping extends TypeMapping {

    private final Class<?> type;
    private final EntityPersister entity;
    private final Attributes attributes;
    private final @Nullable MappedColumn discriminator;

    /** The entity and its subclasses by their names, as far as they are not abstract. */
    private final Map<String, Attributes.Instance> classes = new HashMap<>();

    private EntityMapping(SessionFactoryImplementor factory, Class<?> type) {
        this.type = type;
        this.entity = factory.getMappingMetamodel().getEntityDescriptor(type);
        // The attributes that such an entity inherits name the superclass's table, though its own has their columns.
        boolean perClass = entity instanceof UnionSubclassEntityPersister;
        this.attributes = new Attributes(factory, perClass ? null : table());
        boolean related = entity.hasSubclasses() || entity.getSuperMappingType() != null;
        if (related && entity instanceof JoinedSubclassEntityPersister) {
            attributes.refuse("its inheritance is JOINED, which spreads it over several tables");
        } else if (perClass && entity.hasSubclasses()) {
            attributes.refuse("its subclasses have tables of their own");
        } else if (table().startsWith("(")) {
            attributes.refuse("it is mapped to a query");
        }
        EntityDiscriminatorMapping kind = related && !perClass ? entity.getDiscriminatorMapping() : null;
        this.discriminator = kind == null || attributes.obstacle() != null
                ? null
                : attributes.column("discriminator", kind, kind.getUnderlyingJdbcMapping());
        for (String name : entity.getSubclassEntityNames()) {
            EntityPersister member = factory.getMappingMetamodel().getEntityDescriptor(name);
            if (!Modifier.isAbstract(member.getMappedClass().getModifiers())) {
                classes.put(name, attributes.entity(member));
            }
        }
    }

    static MappedEntity of(SessionFactoryImplementor factory, Class<?> type) {
        EntityMapping mapping = new EntityMapping(factory, type);
        String obstacle = mapping.attributes.obstacle();
        return new MappedEntity(
                mapping, SqlNames.parse(mapping.table()), obstacle == null ? null : mapping.refusal(obstacle));
    }

    private String table() {
        return entity.getMappedTableDetails().getTableName();
    }

    private String refusal(String obstacle) {
        return "One row cannot fill " + type.getName() + ": " + obstacle + ".";
    }

    @Override
    public boolean sharesTable() {
        return discriminator != null && entity.getSuperMappingType() != null;
    }

    @Override
    public List<Property> unmatched(List<String> columns) {
        return attributes.columns().stream()
                .filter(column -> column.positionIn(columns) < 0)
                .map(column -> new Property(column.property(), column.name()))
                .distinct()
                .toList();
    }

    @Override
    public @Nullable String obstacle(List<String> columns) {
        return discriminator != null && discriminator.positionIn(columns) < 0
                ? refusal("its class depends on the column \"" + discriminator.name() + "\", which is excluded")
                : unreadable(columns);
    }

    private @Nullable String unreadable(List<String> columns) {
        return Stream.concat(
                        Stream.ofNullable(attributes.obstacle()),
                        attributes.columns().stream()
                                .filter(column -> column.positionIn(columns) >= 0)
                                .flatMap(column -> Stream.ofNullable(column.obstacle())))
                .findFirst()
                .map(this::refusal)
                .orElse(null);
    }

    @Override
    protected Reader newReader(List<String> columns) {
        String obstacle = unreadable(columns);
        if (obstacle != null) {
            throw new IllegalArgumentException(obstacle + " Read the row as a record, or load the entity by its key.");
        }
        int[] positions = attributes.columns().stream()
                .mapToInt(column -> column.positionIn(columns))
                .toArray();
        if (Arrays.stream(positions).allMatch(position -> position < 0)) {
            throw nothingFilled(type, columns);
        }
        return new Reader() {
            @Override
            public Object read(RowValues row) {
                MappedRow mapped = new MappedRow(row, positions);
                Attributes.Instance instance = classOf(mapped);
                if (instance == null) {
                    throw new IllegalArgumentException("This row's discriminator names neither " + type.getName()
                            + " nor a subclass of it. Map a class to its value, or read the row as a record.");
                }
                return instance.read(mapped);
            }

            @Override
            public boolean accepts(RowValues row) {
                return !sharesTable() || classOf(new MappedRow(row, positions)) != null;
            }
        };
    }

    private Attributes.@Nullable Instance classOf(MappedRow row) {
        if (discriminator == null) {
            return classes.get(entity.getEntityName());
        }
        if (!row.has(discriminator)) {
            // Before a table has a discriminator, all its rows are of the topmost class.
            return classes.get(entity.getRootEntityName());
        }
        Object value = discriminator.read(row);
        Attributes.Instance named = classNamed(value);
        // SQL ignores the padding of a CHAR column, so Hibernate's query for a subclass finds such a row.
        return named == null && value instanceof String text ? classNamed(text.stripTrailing()) : named;
    }

    private Attributes.@Nullable Instance classNamed(@Nullable Object value) {
        try {
            DiscriminatorValueDetails named =
                    entity.getDiscriminatorMapping().getValueConverter().getDetailsForDiscriminatorValue(value);
            return named == null ? null : classes.get(named.getIndicatedEntityName());
        } catch (HibernateException unknownValue) {
            return null;
        }
    }
}

package dev.observer.internal.hibernate;

import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EntityIdentifierMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.UnionSubclassEntityPersister;

/** Walks one Hibernate's mapping, and finds what its second-level cache holds of each table. */
final class CachedTables {
    static final String PROPERTY = "observer.hibernate.evict";

    private final SessionFactoryImplementor factory;
    private final Map<CachedDomainDataAccess, CacheRegion> regions = new HashMap<>();
    private final Map<String, Table> tables = new LinkedHashMap<>();
    private final Set<String> synchronizedViews = new LinkedHashSet<>();

    /** @param querySpaces the names by which Hibernate knows whether a cached query's result is out of date */
    record Table(TablePattern name, List<Dependent> dependents, Set<String> querySpaces) {}

    record Dependent(CacheRegion region, CacheKeys keys) {}

    CachedTables(SessionFactoryImplementor factory) {
        this.factory = factory;
        factory.getMappingMetamodel().forEachEntityDescriptor(this::addEntity);
        factory.getMappingMetamodel().forEachCollectionDescriptor(this::addCollection);
    }

    Collection<Table> all() {
        return tables.values();
    }

    /** Whether {@code @Synchronize} names the tables behind it, so that it does no harm if it is a view. */
    boolean mayBeView(Table table) {
        return synchronizedViews.stream().anyMatch(name -> table.equals(tables.get(name)));
    }

    private void addEntity(EntityPersister entity) {
        if (entity instanceof UnionSubclassEntityPersister && entity.isAbstract()) {
            return;
        }
        Map<String, List<String>> own = keyColumnsByTable(entity);
        List<String> spaces = List.of(entity.getPropertySpaces());
        List<String> others =
                spaces.stream().filter(space -> !own.containsKey(space)).toList();
        addQuerySpaces(spaces);
        if (!others.isEmpty()) {
            synchronizedViews.addAll(own.keySet());
        }
        EntityPersister root = factory.getMappingMetamodel().getEntityDescriptor(entity.getRootEntityName());
        EntityDataAccess access = entity.getCacheAccessStrategy();
        if (access != null) {
            requireTables(entity.getEntityName(), spaces);
            own.forEach((table, columns) -> add(
                    table,
                    access,
                    CacheKeys.by(
                            factory,
                            root.getIdentifierMapping(),
                            columns,
                            id -> access.generateCacheKey(id, root, factory, null))));
            others.forEach(table -> add(table, access, CacheKeys.UNKNOWN));
        }
        CachedDomainDataAccess naturalIds = root.getNaturalIdCacheAccessStrategy();
        if (naturalIds != null) {
            requireTables(entity.getEntityName(), spaces);
            List<String> naturalId = Attributes.namesOf(root.getNaturalIdMapping());
            own.forEach((table, id) -> add(
                    table,
                    naturalIds,
                    isRestricted(root)
                            ? CacheKeys.UNKNOWN
                            : CacheKeys.unlessUnchanged(Stream.concat(id.stream(), naturalId.stream())
                                    .toList())));
            others.forEach(table -> add(table, naturalIds, CacheKeys.UNKNOWN));
        }
    }

    private void addCollection(CollectionPersister collection) {
        PluralAttributeMapping attribute = collection.getAttributeMapping();
        ForeignKeyDescriptor foreignKey = attribute.getKeyDescriptor();
        List<String> spaces = List.of(collection.getCollectionSpaces());
        if (!collection.isOneToMany()) {
            addQuerySpaces(spaces);
        }
        CollectionDataAccess access = collection.getCacheAccessStrategy();
        if (access == null) {
            return;
        }
        Set<String> keyed = new LinkedHashSet<>(List.of(foreignKey.getKeyTable()));
        // The first is the collection's own table, and the rest are those of @Synchronize.
        Set<String> others = new LinkedHashSet<>(spaces.subList(1, spaces.size()));
        if (attribute.getElementDescriptor() instanceof EntityValuedModelPart part) {
            EntityPersister element = part.getEntityMappingType().getEntityPersister();
            Set<String> ofElement = keyColumnsByTable(element).keySet();
            if (collection.isOneToMany() && element instanceof UnionSubclassEntityPersister) {
                keyed = ofElement;
            }
            // Only the elements' ids are cached, but their other columns may decide which they are, and in what order.
            if (collection.hasOrdering()
                    || collection.hasManyToManyOrdering()
                    || attribute.hasWhereRestrictions()
                    || isRestricted(element)
                    || element.getSuperMappingType() != null
                    || Map.class.isAssignableFrom(
                            collection.getCollectionSemantics().getCollectionJavaType())) {
                others.addAll(ofElement);
            }
            if (collection.isOneToMany()) {
                Stream.of(element.getPropertySpaces())
                        .filter(space -> !ofElement.contains(space) && !element.isAbstract())
                        .forEach(others::add);
            }
        }
        others.removeAll(keyed);
        requireTables(
                collection.getRole(),
                Stream.concat(keyed.stream(), others.stream()).toList());
        CacheKeys owners = owners(collection, access, foreignKey);
        keyed.forEach(table -> add(table, access, owners));
        others.forEach(table -> add(table, access, CacheKeys.UNKNOWN));
    }

    /** A collection is cached by what its foreign key refers to, which need not be its owner's id. */
    private CacheKeys owners(
            CollectionPersister collection, CollectionDataAccess access, ForeignKeyDescriptor foreignKey) {
        ModelPart key = foreignKey.getTargetPart();
        if (!(key instanceof BasicValuedModelPart || key instanceof EntityIdentifierMapping)) {
            return CacheKeys.UNKNOWN;
        }
        List<String> columns = Attributes.namesOf(foreignKey.getKeyPart());
        return CacheKeys.by(factory, key, columns, owner -> access.generateCacheKey(owner, collection, factory, null));
    }

    private static boolean isRestricted(EntityPersister entity) {
        return entity.hasWhereRestrictions() || entity.getSoftDeleteMapping() != null;
    }

    /** The tables of an entity and of its subclasses, with the columns that hold its id in each. */
    private Map<String, List<String>> keyColumnsByTable(EntityPersister entity) {
        Map<String, List<String>> found = new LinkedHashMap<>();
        for (String name : entity.getSubclassEntityNames()) {
            EntityPersister member = factory.getMappingMetamodel().getEntityDescriptor(name);
            if (!(member instanceof UnionSubclassEntityPersister && member.isAbstract())) {
                member.visitConstraintOrderedTables((table, key) -> {
                    List<String> columns = new ArrayList<>();
                    key.get().accept((index, column) -> columns.add(column.getSelectionExpression()));
                    found.putIfAbsent(table, columns);
                });
            }
        }
        return found;
    }

    private static void requireTables(String cached, List<String> spaces) {
        if (spaces.stream().noneMatch(SqlNames::isTable)) {
            throw new ConfigurationException(
                    PROPERTY + " cannot follow " + cached + ", which is cached and mapped to a query.",
                    "Name the query's tables in @Synchronize, or do not cache it.");
        }
    }

    private void addQuerySpaces(List<String> spaces) {
        if (factory.getSessionFactoryOptions().isQueryCacheEnabled()) {
            spaces.stream()
                    .filter(SqlNames::isTable)
                    .forEach(name -> table(name).querySpaces().addAll(spaces));
        }
    }

    private void add(String table, CachedDomainDataAccess access, CacheKeys keys) {
        if (!SqlNames.isTable(table)) {
            return;
        }
        CacheRegion region = regions.computeIfAbsent(access, CacheRegion::new);
        List<Dependent> dependents = table(table).dependents();
        // The classes of a hierarchy share a region and tables.
        if (dependents.stream().noneMatch(known -> known.region().equals(region))) {
            dependents.add(new Dependent(region, keys));
        }
    }

    private Table table(String name) {
        return tables.computeIfAbsent(name, absent -> {
            List<NamePattern> parts = SqlNames.parse(name);
            return new Table(SqlNames.table(PROPERTY, parts), new ArrayList<>(), new LinkedHashSet<>());
        });
    }
}

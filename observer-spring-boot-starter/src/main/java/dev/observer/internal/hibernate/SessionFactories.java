package dev.observer.internal.hibernate;

import dev.observer.internal.engine.Engine;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.jdbc.DataSources;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Finds the Hibernate that maps a class. */
final class SessionFactories {

    private final ListableBeanFactory beans;
    private final Map<Key, MappedEntity> found = new ConcurrentHashMap<>();

    private record Key(Class<?> type, @Nullable String dataSource) {}

    SessionFactories(ListableBeanFactory beans) {
        this.beans = beans;
    }

    @Nullable
    MappedEntity find(Class<?> type, @Nullable String dataSource) {
        Key key = new Key(type, dataSource);
        MappedEntity known = found.get(key);
        if (known != null) {
            return known;
        }
        List<SessionFactoryImplementor> mapping = all(beans).values().stream()
                .filter(factory -> factory.getMappingMetamodel().findEntityDescriptor(type) != null)
                .toList();
        if (mapping.isEmpty()) {
            return null;
        }
        SessionFactoryImplementor chosen = mapping.stream()
                .filter(factory -> dataSource != null && mapping.size() > 1 && uses(factory, beans.getBean(dataSource)))
                .findFirst()
                .orElse(mapping.get(0));
        return found.computeIfAbsent(key, absent -> EntityMapping.of(chosen, type));
    }

    /** By the names of their beans, which are created if need be. */
    static Map<String, SessionFactoryImplementor> all(ListableBeanFactory beans) {
        Map<String, SessionFactoryImplementor> all = new LinkedHashMap<>();
        BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, EntityManagerFactory.class, false, true)
                .forEach((name, factory) -> hibernate(factory).forEach(found -> all.put(name, found)));
        return all;
    }

    private static Stream<SessionFactoryImplementor> hibernate(EntityManagerFactory factory) {
        try {
            return Stream.of(factory.unwrap(SessionFactoryImplementor.class));
        } catch (PersistenceException anotherProvider) {
            return Stream.empty();
        }
    }

    private static boolean uses(EntityManagerFactory factory, Object dataSource) {
        return factory.getProperties().containsValue(dataSource);
    }

    static boolean uses(SessionFactoryImplementor factory, Engine engine) {
        return dataSourcesOf(factory).stream().anyMatch(source -> isOf(engine, source));
    }

    private static List<DataSource> dataSourcesOf(SessionFactoryImplementor factory) {
        ConnectionProvider provider = factory.getServiceRegistry().getService(ConnectionProvider.class);
        return provider != null && provider.isUnwrappableAs(DataSource.class)
                ? withTargets(provider.unwrap(DataSource.class)).toList()
                : List.of();
    }

    private static Stream<DataSource> withTargets(DataSource source) {
        return DataSources.chain(source).stream()
                .flatMap(link -> link instanceof AbstractRoutingDataSource router
                        ? Stream.concat(
                                Stream.of(link),
                                Stream.concat(
                                                router.getResolvedDataSources().values().stream(),
                                                Stream.ofNullable(router.getResolvedDefaultDataSource()))
                                        .flatMap(SessionFactories::withTargets))
                        : Stream.of(link));
    }

    private static boolean isOf(Engine engine, DataSource source) {
        Object identity = DataSourceProxy.identity(source);
        return identity != null
                ? identity.equals(DataSourceProxy.identity(engine.dataSource())) || source.equals(engine.exposed())
                : source.equals(engine.exposed());
    }
}

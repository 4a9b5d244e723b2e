package dev.observer.internal.hibernate;

import static dev.observer.internal.hibernate.CachedTables.PROPERTY;

import dev.observer.internal.engine.Engine;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Has the cache of each of an application's Hibernates follow its DataSource. It cannot be loaded without Hibernate. */
public final class SecondLevelCaches {
    private static final Log LOG = LogFactory.getLog(SecondLevelCaches.class);

    private SecondLevelCaches() {}

    /** The engines must not have been started. */
    public static void follow(ListableBeanFactory beans, List<Engine> engines) {
        boolean caching = false;
        for (Map.Entry<String, SessionFactoryImplementor> factory :
                SessionFactories.all(beans).entrySet()) {
            CachedTables tables = new CachedTables(factory.getValue());
            if (!tables.all().isEmpty()) {
                follow(factory.getKey(), factory.getValue(), tables, engines);
                caching = true;
            }
        }
        if (!caching) {
            LOG.warn(PROPERTY + " is true, but no EntityManagerFactory has anything in Hibernate's second-level cache,"
                    + " so there is nothing to evict. Set hibernate.cache.region.factory_class and mark entities with"
                    + " @Cache, or remove the property.");
        }
    }

    private static void follow(
            String name, SessionFactoryImplementor factory, CachedTables tables, List<Engine> engines) {
        List<DataSource> sources = dataSourcesOf(factory);
        List<Engine> used = engines.stream()
                .filter(engine -> sources.stream().anyMatch(source -> isOf(engine, source)))
                .toList();
        if (used.isEmpty()) {
            throw new ConfigurationException(
                    PROPERTY + " cannot keep the cache of \"" + name + "\" right, because it uses none of the observed"
                            + " DataSources "
                            + engines.stream().map(Engine::name).toList() + ".",
                    "Give it a DataSource bean and list that in observer.data-sources, or turn its second-level cache off.");
        }
        List<TablePattern> names =
                tables.all().stream().map(CachedTables.Table::name).toList();
        for (Engine engine : used) {
            engine.registrations().invalidate(names, new CacheInvalidator(factory.getCache(), tables));
        }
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
                                        .flatMap(SecondLevelCaches::withTargets))
                        : Stream.of(link));
    }

    private static boolean isOf(Engine engine, DataSource source) {
        Object identity = DataSourceProxy.identity(source);
        return identity != null
                ? identity.equals(DataSourceProxy.identity(engine.dataSource())) || source.equals(engine.exposed())
                : source.equals(engine.exposed());
    }
}

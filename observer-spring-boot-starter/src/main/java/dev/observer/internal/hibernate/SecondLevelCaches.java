package dev.observer.internal.hibernate;

import static dev.observer.internal.hibernate.CachedTables.PROPERTY;

import dev.observer.internal.engine.Engine;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.springframework.beans.factory.ListableBeanFactory;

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
        List<Engine> used = engines.stream()
                .filter(engine -> SessionFactories.uses(factory, engine))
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
}

package dev.observer.internal.hibernate;

import dev.observer.internal.binding.TypeMapping;
import dev.observer.internal.binding.TypeMappings;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.selection.TablePattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** What an application's Hibernate maps. It can be loaded without Hibernate, and then finds nothing. */
public final class Entities implements TypeMappings.Provider {

    private final ListableBeanFactory beans;
    private final @Nullable SessionFactories factories;
    private final @Nullable ConfiguredNaming naming;

    /** It asks for no bean until it is used. */
    public Entities(ListableBeanFactory beans, Environment environment) {
        boolean present = hasHibernate();
        this.beans = beans;
        this.factories = present ? new SessionFactories(beans) : null;
        this.naming = present ? new ConfiguredNaming(beans, environment) : null;
    }

    public static boolean hasHibernate() {
        return ClassUtils.isPresent(
                "org.hibernate.engine.spi.SessionFactoryImplementor", Entities.class.getClassLoader());
    }

    @Override
    public @Nullable TypeMapping find(Class<?> entity) {
        MappedEntity found = find(entity, null);
        return found == null ? null : found.mapping();
    }

    /** Creates the application's {@code EntityManagerFactory}s if need be, and prefers the one of that DataSource bean. */
    public @Nullable MappedEntity find(Class<?> type, @Nullable String dataSource) {
        return factories == null || type.isRecord() ? null : factories.find(type, dataSource);
    }

    /** Has the engine's events give a time as an entity would have it. */
    public void readTimesOf(Engine engine) {
        if (factories != null) {
            engine.registrations().readTimesBy(new ColumnZones(beans, engine));
        }
    }

    /**
     * The table that Hibernate is likely to choose, for when it cannot be asked yet.
     *
     * @param byDefault the table under Boot's default naming
     * @param logicalName its name before any naming strategy is applied
     */
    public TablePattern predictTable(TablePattern byDefault, String logicalName) {
        return naming == null ? byDefault : naming.table(byDefault, logicalName);
    }
}

package dev.observer.autoconfigure;

import dev.observer.internal.hibernate.Entities;
import dev.observer.internal.hibernate.SecondLevelCaches;
import dev.observer.internal.support.ConfigurationException;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Acts on {@code observer.hibernate.evict} once Hibernate's mapping exists, and before delivery begins. */
final class HibernateEviction implements SmartInitializingSingleton {
    private final ObservedDataSources dataSources;
    private final ListableBeanFactory beans;

    HibernateEviction(ObservedDataSources dataSources, ListableBeanFactory beans) {
        this.dataSources = dataSources;
        this.beans = beans;
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (!dataSources.evictsHibernateCache() || dataSources.chosen().isEmpty()) {
            return;
        }
        if (!Entities.hasHibernate()) {
            throw new ConfigurationException(
                    "observer.hibernate.evict is true, but Hibernate is not on the class path.",
                    "Add Hibernate with a second-level cache, or remove the property.");
        }
        SecondLevelCaches.follow(beans, dataSources.engines());
    }
}

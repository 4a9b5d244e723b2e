package dev.observer.autoconfigure;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Has migrations that are lazy run before delivery starts, since the tables to observe are checked then. */
final class DatabaseInitialization implements SmartInitializingSingleton {

    private static final Log LOG = LogFactory.getLog(DatabaseInitialization.class);

    /** A bean that depends on all that initializes a database. */
    static final class Done {}

    private final ObservedDataSources dataSources;
    private final ObjectProvider<Done> done;

    DatabaseInitialization(ObservedDataSources dataSources, ObjectProvider<Done> done) {
        this.dataSources = dataSources;
        this.done = done;
    }

    @Override
    public void afterSingletonsInstantiated() {
        try {
            done.getObject();
        } catch (BeansException failure) {
            if (dataSources.chosen().stream().anyMatch(dataSources::isWanted)) {
                throw failure;
            }
            LOG.warn("The database could not be initialized, and is left until it is used: " + failure.getMessage());
        }
    }
}

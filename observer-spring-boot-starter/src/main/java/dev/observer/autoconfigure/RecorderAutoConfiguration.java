package dev.observer.autoconfigure;

import dev.observer.internal.engine.Engine;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.test.ChangeRecorder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** The bean that {@code @RecordChanges} provides. Only that annotation imports this. */
@AutoConfiguration(after = ObserverAutoConfiguration.class)
final class RecorderAutoConfiguration {
    @Bean
    ChangeRecorder changeRecorder(ObjectProvider<ObservedDataSources> observed) {
        ObservedDataSources dataSources = observed.getIfAvailable();
        String main = dataSources == null ? null : dataSources.main();
        if (dataSources == null || main == null) {
            throw new ConfigurationException(
                    "@RecordChanges has nothing to record: no DataSource is observed.",
                    "Give the test a DataSource, and leave observer.enabled on.");
        }
        Engine engine = dataSources.engine(main);
        try {
            engine.requireCapture("@RecordChanges");
        } catch (InvalidDataAccessApiUsageException unsupported) {
            throw new ConfigurationException(
                    String.valueOf(unsupported.getMessage()),
                    "If the test has replaced the database, add @AutoConfigureTestDatabase(replace = Replace.NONE).");
        }
        return new ChangeRecorder(engine.observer());
    }
}

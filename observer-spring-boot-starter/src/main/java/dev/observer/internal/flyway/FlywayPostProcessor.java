package dev.observer.internal.flyway;

import dev.observer.internal.engine.Engine;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.configuration.ClassicConfiguration;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ObjectUtils;

/**
 * Fits every Flyway bean with our callback, and with our wrapper where it has a DataSource of its own. It works on the
 * finished bean, so that it also reaches one that the user defined, and no customizer can undo it.
 */
public final class FlywayPostProcessor implements BeanPostProcessor {

    private static final Log LOG = LogFactory.getLog(FlywayPostProcessor.class);

    private final Supplier<List<Engine>> engines;

    public FlywayPostProcessor(Supplier<List<Engine>> engines) {
        this.engines = engines;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof Flyway flyway) {
            if (flyway.getConfiguration() instanceof ClassicConfiguration configuration) {
                fit(configuration, engines.get());
            } else {
                LOG.warn(
                        "Flyway bean \"" + name
                                + "\" cannot be given Observer's callback. Have it use the application's DataSource, or its changes go unheard.");
            }
        }
        return bean;
    }

    private static void fit(ClassicConfiguration configuration, List<Engine> engines) {
        DataSource dataSource = configuration.getDataSource();
        boolean ownDataSource = dataSource != null && DataSourceProxy.targetOf(dataSource) == null;
        for (Engine engine : engines) {
            engine.registrations()
                    .neverObserve(new TablePattern(
                            "Flyway", new NamePattern("*", false), new NamePattern(configuration.getTable(), true)));
            if (ownDataSource) {
                configuration.setDataSource(engine.observeMigrations(configuration.getDataSource()));
            }
        }
        Callback callback = InvalidatingCallback.create(
                () -> engines.forEach(engine -> engine.clock().tick()));
        configuration.setCallbacks(ObjectUtils.addObjectToArray(configuration.getCallbacks(), callback));
    }
}

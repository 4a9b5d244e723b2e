package dev.observer.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.observer.DatabaseObserver;
import dev.observer.DurableConsumers;
import dev.observer.internal.actuator.ObserverHealth;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.messaging.Messaging;
import dev.observer.internal.repository.JdbcStampingRepositories;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import dev.observer.repository.StampingRepositories;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.StringUtils;

/** Defines the beans that depend on which DataSources are observed. One for each is qualified by the DataSource's name. */
final class ObserverBeansRegistrar implements ImportBeanDefinitionRegistrar {

    private static final String HEALTH = "observerHealthIndicator";

    private final Environment environment;
    private final ConfigurableListableBeanFactory beans;

    ObserverBeansRegistrar(Environment environment, BeanFactory beans) {
        this.environment = environment;
        this.beans = (ConfigurableListableBeanFactory) beans;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importing, BeanDefinitionRegistry registry) {
        List<String> dataSources = DataSourceChoice.of(PropertiesBinder.bind(environment), beans);
        register(
                registry,
                dataSources,
                DatabaseObserver.class,
                name -> beans.getBean(ObservedDataSources.class).engine(name).observer());
        register(registry, dataSources, StampingRepositories.class, this::repositories);
        register(
                registry,
                dataSources,
                DurableConsumers.class,
                name -> beans.getBean(ObservedDataSources.class).engine(name).durableConsumers());
        if (!dataSources.isEmpty()) {
            registerLazily(registry, Outbox.class, Messaging::outbox);
            registerLazily(registry, Inbox.class, Messaging::inbox);
        }
        registerHealth(registry);
    }

    // Lazily, since their tables are installed only for an application that asks for them.
    private <T> void registerLazily(
            BeanDefinitionRegistry registry, Class<T> type, BiFunction<Messaging, DataSource, T> factory) {
        if (beans.getBeanNamesForType(type, true, false).length == 0) {
            RootBeanDefinition definition = new RootBeanDefinition(type, () -> {
                ObservedDataSources observed = beans.getBean(ObservedDataSources.class);
                String main = requireNonNull(observed.main());
                return factory.apply(
                        observed.messages().messaging(observed.engine(main)), beans.getBean(main, DataSource.class));
            });
            definition.setLazyInit(true);
            registry.registerBeanDefinition("observer" + type.getSimpleName(), definition);
        }
    }

    private void registerHealth(BeanDefinitionRegistry registry) {
        boolean enabled = environment.getProperty(
                "management.health.observer.enabled",
                Boolean.class,
                environment.getProperty("management.health.defaults.enabled", Boolean.class, true));
        ObserverHealth.type(beans.getBeanClassLoader())
                .filter(type -> enabled && !registry.containsBeanDefinition(HEALTH))
                .ifPresent(type -> {
                    RootBeanDefinition definition = new RootBeanDefinition(type);
                    definition.setInstanceSupplier(() -> ObserverHealth.create(
                            type, () -> beans.getBean(ObservedDataSources.class).engines()));
                    registry.registerBeanDefinition(HEALTH, definition);
                });
    }

    private StampingRepositories repositories(String dataSource) {
        ObservedDataSources observed = beans.getBean(ObservedDataSources.class);
        Engine engine = observed.engine(dataSource);
        return new JdbcStampingRepositories(
                beans.getBean(dataSource, DataSource.class),
                engine::tables,
                engine.clock(),
                observed.settings(),
                beans.getBeanProvider(Clock.class).getIfUnique());
    }

    private <T> void register(
            BeanDefinitionRegistry registry, List<String> dataSources, Class<T> type, Function<String, T> factory) {
        if (beans.getBeanNamesForType(type, true, false).length > 0) {
            return;
        }
        for (String dataSource : dataSources) {
            RootBeanDefinition definition = new RootBeanDefinition(type, () -> factory.apply(dataSource));
            definition.addQualifier(new AutowireCandidateQualifier(Qualifier.class, dataSource));
            definition.setPrimary(
                    dataSources.size() > 1 && DataSourceChoice.primary(beans).equals(Optional.of(dataSource)));
            registry.registerBeanDefinition(
                    dataSources.size() == 1
                            ? StringUtils.uncapitalize(type.getSimpleName())
                            : dataSource + type.getSimpleName(),
                    definition);
        }
    }
}

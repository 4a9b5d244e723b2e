package dev.observer.autoconfigure;

import dev.observer.DatabaseObserver;
import dev.observer.DurableConsumers;
import dev.observer.internal.actuator.ObserverHealth;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import dev.observer.repository.StampingRepositories;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionReaderUtils;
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
        register(registry, dataSources, DatabaseObserver.class);
        register(registry, dataSources, StampingRepositories.class);
        register(registry, dataSources, DurableConsumers.class);
        if (!dataSources.isEmpty()) {
            registerLazily(registry, Outbox.class);
            registerLazily(registry, Inbox.class);
        }
        registerHealth(registry);
    }

    /** Made by the method of {@link ObserverBeans} that is named after the type. */
    private static RootBeanDefinition definition(Class<?> type) {
        RootBeanDefinition definition = new RootBeanDefinition();
        definition.setTargetType(type);
        definition.setFactoryBeanName(ObserverBeans.NAME);
        definition.setUniqueFactoryMethodName(StringUtils.uncapitalize(type.getSimpleName()));
        return definition;
    }

    // Lazily, since their tables are installed only for an application that asks for them.
    private void registerLazily(BeanDefinitionRegistry registry, Class<?> type) {
        if (beans.getBeanNamesForType(type, true, false).length == 0) {
            RootBeanDefinition definition = definition(type);
            definition.setLazyInit(true);
            registry.registerBeanDefinition(free(registry, "observer" + type.getSimpleName()), definition);
        }
    }

    /** The application may have a bean of that name and of another type. */
    private static String free(BeanDefinitionRegistry registry, String name) {
        return registry.isBeanNameInUse(name) ? BeanDefinitionReaderUtils.uniqueBeanName(name, registry) : name;
    }

    private void registerHealth(BeanDefinitionRegistry registry) {
        boolean enabled = environment.getProperty(
                "management.health.observer.enabled",
                Boolean.class,
                environment.getProperty("management.health.defaults.enabled", Boolean.class, true));
        ObserverHealth.type(beans.getBeanClassLoader())
                .filter(type -> enabled && !registry.containsBeanDefinition(HEALTH))
                .ifPresent(type -> registry.registerBeanDefinition(HEALTH, definition(type)));
    }

    private void register(BeanDefinitionRegistry registry, List<String> dataSources, Class<?> type) {
        if (beans.getBeanNamesForType(type, true, false).length > 0) {
            return;
        }
        for (String dataSource : dataSources) {
            RootBeanDefinition definition = definition(type);
            definition.getConstructorArgumentValues().addIndexedArgumentValue(0, dataSource);
            // It would create a DataSource that is lazy.
            definition.setLazyInit(type == StampingRepositories.class);
            definition.addQualifier(new AutowireCandidateQualifier(Qualifier.class, dataSource));
            definition.setPrimary(
                    dataSources.size() > 1 && DataSourceChoice.primary(beans).equals(Optional.of(dataSource)));
            String name = dataSources.size() == 1
                    ? StringUtils.uncapitalize(type.getSimpleName())
                    : dataSource + type.getSimpleName();
            registry.registerBeanDefinition(free(registry, name), definition);
        }
    }
}

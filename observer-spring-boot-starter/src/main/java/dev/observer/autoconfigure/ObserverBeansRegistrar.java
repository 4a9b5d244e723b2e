package dev.observer.autoconfigure;

import dev.observer.DatabaseObserver;
import dev.observer.DurableConsumers;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.repository.JdbcStampingRepositories;
import dev.observer.repository.StampingRepositories;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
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

/** Defines the beans that exist once for each observed DataSource. The DataSource's name qualifies them. */
final class ObserverBeansRegistrar implements ImportBeanDefinitionRegistrar {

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
                name -> beans.getBean(ObservedDataSources.class).engine(name));
        register(registry, dataSources, StampingRepositories.class, this::repositories);
        register(
                registry,
                dataSources,
                DurableConsumers.class,
                name -> beans.getBean(ObservedDataSources.class).engine(name).durableConsumers());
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

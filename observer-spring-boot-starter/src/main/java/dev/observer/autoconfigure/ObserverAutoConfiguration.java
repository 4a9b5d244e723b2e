package dev.observer.autoconfigure;

import dev.observer.internal.actuator.ObserverEndpoint;
import dev.observer.internal.actuator.ObserverMeters;
import dev.observer.internal.actuator.ObserverWebEndpoint;
import dev.observer.internal.flyway.FlywayPostProcessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;

/** Wraps the application's DataSource and publishes what its transactions commit. */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
            "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration"
        })
@ConditionalOnProperty(name = "observer.enabled", matchIfMissing = true)
@Import(ObserverBeansRegistrar.class)
@ImportRuntimeHints(ObserverRuntimeHints.class)
public final class ObserverAutoConfiguration {

    ObserverAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ObservedDataSources observedDataSources(ConfigurableApplicationContext context) {
        return new ObservedDataSources(context);
    }

    @Bean
    ChildContexts observerChildContexts(ObservedDataSources dataSources, ConfigurableApplicationContext context) {
        return new ChildContexts(dataSources, context);
    }

    @Bean(ObserverBeans.NAME)
    ObserverBeans observerBeans(ObservedDataSources dataSources, ConfigurableApplicationContext context) {
        return new ObserverBeans(dataSources, context.getBeanFactory());
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ApplicationHints observerApplicationHints() {
        return new ApplicationHints();
    }

    @Bean
    @Lazy
    @DependsOnDatabaseInitialization
    DatabaseInitialization.Done observerDatabaseInitialized() {
        return new DatabaseInitialization.Done();
    }

    @Bean
    DatabaseInitialization observerDatabaseInitialization(
            ObservedDataSources dataSources, ObjectProvider<DatabaseInitialization.Done> done) {
        return new DatabaseInitialization(dataSources, done);
    }

    @Bean
    HibernateEviction observerHibernateEviction(
            ObservedDataSources dataSources, ConfigurableApplicationContext context) {
        return new HibernateEviction(dataSources, context.getBeanFactory());
    }

    @Bean
    ObserverLifecycle observerLifecycle(
            ObservedDataSources dataSources, ChildContexts children, ConfigurableApplicationContext context) {
        return new ObserverLifecycle(dataSources, children, context);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.flywaydb.core.Flyway")
    static class FlywayConfiguration {

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static FlywayPostProcessor observerFlywayPostProcessor(ObjectProvider<ObservedDataSources> dataSources) {
            return new FlywayPostProcessor(() -> dataSources.getObject().engines());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
    static class MetersConfiguration {
        @Bean
        ObserverMeters observerMeters(ObservedDataSources dataSources) {
            return new ObserverMeters(dataSources::engines);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.endpoint.annotation.Endpoint")
    static class EndpointConfiguration {
        @Bean
        ObserverEndpoint observerEndpoint(ObservedDataSources dataSources) {
            return new ObserverEndpoint(dataSources::engines);
        }

        @Bean
        ObserverWebEndpoint observerWebEndpoint(ObserverEndpoint endpoint) {
            return new ObserverWebEndpoint(endpoint);
        }
    }
}

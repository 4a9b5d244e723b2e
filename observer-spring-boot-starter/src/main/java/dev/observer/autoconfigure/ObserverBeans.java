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
import java.util.function.BiFunction;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * The factory methods of the beans that {@link ObserverBeansRegistrar} defines. Spring can generate code for a call of
 * one ahead of time, as it cannot for a supplier.
 */
final class ObserverBeans {

    static final String NAME = "observerBeans";

    private final ObservedDataSources observed;
    private final ConfigurableListableBeanFactory beans;

    ObserverBeans(ObservedDataSources observed, ConfigurableListableBeanFactory beans) {
        this.observed = observed;
        this.beans = beans;
    }

    DatabaseObserver databaseObserver(String dataSource) {
        return observed.engine(dataSource).observer();
    }

    DurableConsumers durableConsumers(String dataSource) {
        return observed.engine(dataSource).durableConsumers();
    }

    StampingRepositories stampingRepositories(String dataSource) {
        Engine engine = observed.engine(dataSource);
        return new JdbcStampingRepositories(
                beans.getBean(dataSource, DataSource.class),
                engine::tables,
                engine.clock(),
                observed.settings(),
                beans.getBeanProvider(Clock.class).getIfUnique());
    }

    Outbox outbox() {
        return ofMain((messaging, dataSource) -> messaging.outbox(dataSource, SingletonSupplier.of(this::usesJta)));
    }

    Inbox inbox() {
        return ofMain((messaging, dataSource) -> messaging.inbox(dataSource, SingletonSupplier.of(this::usesJta)));
    }

    private boolean usesJta() {
        return ClassUtils.isPresent(
                        "jakarta.transaction.UserTransaction", getClass().getClassLoader())
                && beans.getBeanProvider(PlatformTransactionManager.class).stream()
                        .anyMatch(JtaTransactionManager.class::isInstance);
    }

    private <T> T ofMain(BiFunction<Messaging, DataSource, T> factory) {
        String main = requireNonNull(observed.main());
        return factory.apply(
                observed.messages().messaging(observed.engine(main)), beans.getBean(main, DataSource.class));
    }

    Object healthIndicator() {
        return ObserverHealth.create(
                ObserverHealth.type(beans.getBeanClassLoader()).orElseThrow(), observed::engines);
    }
}

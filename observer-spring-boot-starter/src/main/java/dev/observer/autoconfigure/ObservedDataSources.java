package dev.observer.autoconfigure;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.durable.Transactions;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.listener.ChangeListenerMethod;
import dev.observer.internal.listener.DurableListener;
import dev.observer.internal.listener.ListenerScanner;
import dev.observer.internal.support.ConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.transaction.PlatformTransactionManager;

/** Wraps each chosen DataSource as it is created, and keeps its engine. */
final class ObservedDataSources implements BeanPostProcessor, Ordered, DisposableBean {

    private static final Log LOG = LogFactory.getLog(ObservedDataSources.class);

    private final ConfigurableListableBeanFactory beans;
    private final ObserverProperties properties;
    private final Settings settings;
    private final List<ReplicaSpec> replicas;
    private final ListenerScanner scanner;
    private final MessageWiring messages;
    private final Map<String, Engine> engines = new ConcurrentHashMap<>();

    ObservedDataSources(ConfigurableApplicationContext context) {
        PropertiesBinder.checkKeys(context.getEnvironment());
        this.beans = context.getBeanFactory();
        this.properties = PropertiesBinder.bind(context.getEnvironment());
        this.settings = properties.toSettings();
        this.replicas = properties.toReplicas();
        this.scanner = new ListenerScanner(beans, context.getEnvironment());
        this.messages = new MessageWiring(beans, scanner, properties, settings);
    }

    // Innermost, so that other wrappers see the application's statements and none of ours.
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof DataSource dataSource) || !chosen().contains(name)) {
            return bean;
        }
        Engine engine = new Engine(name, dataSource, settings);
        engine.exposeAs(() -> beans.getBean(name, DataSource.class));
        // Listeners' tables must be known before the first migration runs, which is before their beans exist.
        List<ChangeListenerMethod> listeners = scanner.changeListeners().stream()
                .filter(listener -> listener.receives(name))
                .toList();
        listeners.forEach(listener -> engine.observe(listener.tables()));
        DurableListener.among(listeners, settings.selection()).forEach(listener -> engine.declare(listener.spec()));
        if (name.equals(main())) {
            replicas.forEach(engine::replicate);
            messages.declare(engine);
        }
        engines.put(name, engine);
        return engine.dataSource();
    }

    /** Those of the context itself if it observes any, or else of the nearest parent that does. */
    static @Nullable ObservedDataSources serving(@Nullable ApplicationContext context) {
        if (context == null) {
            return null;
        }
        return context.getBeansOfType(ObservedDataSources.class, false, false).values().stream()
                .filter(own -> !own.chosen().isEmpty())
                .findFirst()
                .orElseGet(() -> serving(context.getParent()));
    }

    Settings settings() {
        return settings;
    }

    ListenerScanner scanner() {
        return scanner;
    }

    List<String> chosen() {
        return DataSourceChoice.of(properties, beans);
    }

    /** The DataSource that replicas and messages belong to: the primary one if it is observed, or else the first. */
    @Nullable
    String main() {
        List<String> chosen = chosen();
        return DataSourceChoice.primary(beans)
                .filter(chosen::contains)
                .or(() -> chosen.stream().findFirst())
                .orElse(null);
    }

    /** Whether anything but a {@code @ChangeListener} asks for a DataSource to be observed. */
    boolean isWanted() {
        return !replicas.isEmpty() || !settings.selection().isEmpty() || messages.hasListeners();
    }

    MessageWiring messages() {
        return messages;
    }

    Transactions transactions(String dataSource, String user) {
        return Transactions.of(
                beans.getBeanProvider(PlatformTransactionManager.class)
                        .orderedStream()
                        .toList(),
                beans.getBean(dataSource, DataSource.class),
                user);
    }

    Engine engine(String dataSource) {
        beans.getBean(dataSource);
        Engine engine = engines.get(dataSource);
        if (engine == null) {
            throw new ConfigurationException(
                    "DataSource \"" + dataSource
                            + "\" was created before it could be wrapped, so its writes would go unheard.",
                    "Define it with a @Bean method, and inject it into no BeanPostProcessor except by ObjectProvider; or set observer.enabled=false.");
        }
        return engine;
    }

    /** The engines of all chosen DataSources, which are created if need be. */
    List<Engine> engines() {
        List<Engine> all = new ArrayList<>();
        for (String name : chosen()) {
            if (engines.containsKey(name) || !beans.isCurrentlyInCreation(name)) {
                all.add(engine(name));
            } else {
                LOG.warn("DataSource \"" + name
                        + "\" depends on Flyway, so rows that start-up migrations write are not published.");
            }
        }
        return all;
    }

    @Override
    public void destroy() {
        engines.values().forEach(Engine::close);
        messages.close();
    }
}

package dev.observer.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.binding.TypeMappings;
import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.durable.listener.Transactions;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.listener.ChangeListenerMethod;
import dev.observer.internal.listener.DurableListener;
import dev.observer.internal.listener.ListenerScanner;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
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
    private final StartUpOutcome startUp;
    private final Map<String, Engine> engines = new ConcurrentHashMap<>();
    private final Map<String, CurrentPool> currentPools = new ConcurrentHashMap<>();
    private final Set<String> injectedByClass = ConcurrentHashMap.newKeySet();
    private final TransactionManagers transactionManagers = new TransactionManagers();

    ObservedDataSources(ConfigurableApplicationContext context) {
        PropertiesBinder.checkKeys(context.getEnvironment());
        this.beans = context.getBeanFactory();
        this.properties = PropertiesBinder.bind(context.getEnvironment());
        this.settings = properties.toSettings();
        this.replicas = properties.toReplicas();
        this.scanner = new ListenerScanner(beans, context.getEnvironment());
        this.messages = new MessageWiring(beans, scanner, properties, settings);
        TypeMappings.add(scanner.entities());
        this.startUp = new StartUpOutcome(
                context,
                () -> engines.values().forEach(each -> each.registrations().ready()));
        context.addApplicationListener(startUp);
    }

    // Innermost, so that other wrappers see the application's statements and none of ours.
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (bean instanceof DataSourceTransactionManager manager) {
            transactionManagers.add(manager);
        }
        String name =
                ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName;
        // A scoped proxy stays as it is, and each instance that it stands for is wrapped.
        if (!(bean instanceof DataSource dataSource) || !chosen().contains(name) || !beanName.equals(poolBean(name))) {
            return bean;
        }
        if (!DataSourceProxy.canSubclass(bean.getClass())
                && !isWanted(name)
                && InjectionPoints.askForClassOf(dataSource, beans)) {
            injectedByClass.add(name);
            return bean;
        }
        DataSource observed = wrap(name, dataSource);
        transactionManagers.follow(observed);
        return observed;
    }

    private DataSource wrap(String name, DataSource dataSource) {
        if (!engines.containsKey(name) && !isScoped(name)) {
            return create(name, dataSource).dataSource();
        }
        Engine engine = withoutInstance(name);
        CurrentPool current = currentPools.get(name);
        if (current != null) {
            current.created(DataSourceProxy.poolOf(dataSource));
        }
        return DataSourceProxy.wrapLike(engine.dataSource(), dataSource);
    }

    private String poolBean(String name) {
        String target = ScopedProxyUtils.getTargetBeanName(name);
        return beans.containsBeanDefinition(target) ? target : name;
    }

    private boolean isScoped(String name) {
        return !poolBean(name).equals(name)
                || (beans.containsBeanDefinition(name)
                        && !beans.getMergedBeanDefinition(name).isSingleton());
    }

    private synchronized Engine withoutInstance(String name) {
        Engine engine = engines.get(name);
        if (engine != null) {
            return engine;
        }
        CurrentPool current = new CurrentPool(beans, poolBean(name), () -> unwrapped(name));
        currentPools.put(name, current);
        return create(name, current);
    }

    private Engine create(String name, DataSource dataSource) {
        Engine engine = new Engine(name, dataSource, settings);
        engine.exposeAs(() -> beans.getBean(name, DataSource.class));
        scanner.entities().readTimesOf(engine);
        // Listeners' tables must be known before the first migration runs, which is before their beans exist.
        List<ChangeListenerMethod> listeners = scanner.changeListeners().stream()
                .filter(listener -> listener.receives(name))
                .toList();
        listeners.forEach(listener -> engine.registrations().observe(listener.tables()));
        DurableListener.among(listeners, settings.selection())
                .forEach(listener -> engine.registrations().declare(listener.spec()));
        if (name.equals(main())) {
            replicas.forEach(engine.registrations()::replicate);
            messages.declare(engine);
        }
        engines.put(name, engine);
        return engine;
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

    boolean startsInBackground() {
        return properties.startup() == ObserverProperties.Startup.BACKGROUND;
    }

    boolean evictsHibernateCache() {
        return properties.hibernate().evict();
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
        return !replicas.isEmpty()
                || !settings.selection().isEmpty()
                || messages.hasListeners()
                || evictsHibernateCache();
    }

    /** Whether this DataSource has something to observe from the start. */
    boolean isWanted(String name) {
        return isWanted() || scanner.changeListeners().stream().anyMatch(listener -> listener.receives(name));
    }

    MessageWiring messages() {
        return messages;
    }

    Transactions transactions(String dataSource, String user) {
        DataSource bean = beans.getBean(dataSource, DataSource.class);
        return Transactions.of(
                beans.getBeanProvider(PlatformTransactionManager.class)
                        .orderedStream()
                        .toList(),
                // Transaction managers work on its target.
                bean instanceof TransactionAwareDataSourceProxy aware
                        ? requireNonNull(aware.getTargetDataSource())
                        : bean,
                user);
    }

    /** With nothing to observe yet, a DataSource that cannot be had or wrapped is an error only once it is needed. */
    Engine engine(String name) {
        if (!engines.containsKey(name) && !isScoped(name)) {
            instantiate(name);
            if (!engines.containsKey(name) && isWanted(name)) {
                throw unwrapped(name);
            }
        }
        return withoutInstance(name);
    }

    private void instantiate(String name) {
        try {
            beans.getBean(name);
        } catch (BeansException failure) {
            if (isWanted(name) || !beans.getMergedBeanDefinition(name).isLazyInit()) {
                throw failure;
            }
            LOG.debug("DataSource \"" + name + "\" is lazy, and cannot be created yet.", failure);
        }
    }

    private ConfigurationException unwrapped(String name) {
        if (injectedByClass.contains(name)) {
            return new ConfigurationException(
                    "DataSource \"" + name + "\" was not wrapped, because it is injected by its class, which is final.",
                    "Inject it as a DataSource, or let its class be extended.");
        }
        return new ConfigurationException(
                "DataSource \"" + name + "\" was created before it could be wrapped, so its writes would go unheard.",
                "Define it with a @Bean method, and inject it into no BeanPostProcessor except by ObjectProvider; or set observer.enabled=false.");
    }

    /** The engines of all chosen DataSources, which are created if need be. */
    List<Engine> engines() {
        // One that is being created depends on Flyway, which is what asks.
        return chosen().stream()
                .map(name -> beans.isCurrentlyInCreation(name) ? withoutInstance(name) : engine(name))
                .toList();
    }

    @Override
    public void destroy() {
        currentPools.values().forEach(CurrentPool::closing);
        if (startUp.hasFailed()) {
            engines.values().forEach(each -> each.registrations().withdraw());
        }
        engines.values().forEach(each -> each.lifecycle().close());
        messages.close();
        TypeMappings.remove(scanner.entities());
    }
}

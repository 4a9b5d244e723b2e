package dev.observer.autoconfigure;

import static java.util.Objects.requireNonNull;

import dev.observer.ChangeContextProvider;
import dev.observer.internal.codec.Adapters;
import dev.observer.internal.config.Settings;
import dev.observer.internal.durable.listener.Transactions;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.engine.LiveSnapshot;
import dev.observer.internal.listener.ApplicationEventBridge;
import dev.observer.internal.listener.ChangeListenerMethod;
import dev.observer.internal.listener.DurableListener;
import dev.observer.internal.listener.ListenerTables;
import dev.observer.internal.listener.SnapshotListeners;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.dao.DataAccessResourceFailureException;

/** Begins delivery once the listeners exist, and at shutdown first delivers what was committed. */
final class ObserverLifecycle implements SmartLifecycle {

    private static final Log LOG = LogFactory.getLog(ObserverLifecycle.class);

    private final ObservedDataSources dataSources;
    private final ConfigurableApplicationContext context;
    private final ChildContexts children;
    private List<Engine> engines = List.of();
    private final Map<Engine, List<LiveSnapshot>> snapshots = new LinkedHashMap<>();

    /** The DataSources that have passed the checks, each with what it holds if anything is observed in it. */
    private final Map<String, Optional<Inventory>> checked = new ConcurrentHashMap<>();

    private List<ChangeListenerMethod> listeners = List.of();
    private boolean wired;
    private volatile boolean consuming;
    private volatile boolean running;

    ObserverLifecycle(ObservedDataSources dataSources, ChildContexts children, ConfigurableApplicationContext context) {
        this.dataSources = dataSources;
        this.children = children;
        this.context = context;
    }

    // Before whatever takes requests or messages starts, and after it has stopped.
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE + 1000;
    }

    @Override
    public void start() {
        if (!wired) {
            listeners = dataSources.scanner().changeListeners();
            engines = dataSources.engines();
            requireDataSources(listeners);
            listeners.forEach(listener ->
                    listener.resolveType(engines, dataSources.settings().selection()));
            engines.forEach(engine -> wire(engine, listeners));
            wired = true;
        }
        running = true;
        consuming = true;
        checked.clear();
        startEngines(engines);
        snapshots.forEach((engine, own) -> engine.lifecycle().whenStarted(() -> own.forEach(LiveSnapshot::start)));
        children.start(engines);
        boolean listening = !listeners.isEmpty() || dataSources.scanner().foundEventListeners();
        if (listening
                && !engines.isEmpty()
                && engines.stream().allMatch(each -> each.registrations().wantsNothing())) {
            LOG.warn(
                    "The application listens for database events, but no table is observed. Name some in observer.tables.");
        }
        if (dataSources.settings().postgres().isLogical()
                && engines.stream()
                        .noneMatch(engine -> engine.lifecycle().isWaiting()
                                || engine.status().capturing())) {
            LOG.warn(
                    "observer.postgres.capture is \"logical\", but no table is observed, so this instance reads no replication slot."
                            + " One that is left from earlier keeps WAL until the disk is full. If so, uninstall Observer from the database.");
        }
    }

    /** One whose database is down may be left to the background, which calls this again for it alone. */
    private void startEngines(List<Engine> starting) {
        Set<TablePattern> shared = sharedNames(listeners);
        Map<String, Optional<Inventory>> found = new ConcurrentHashMap<>(checked);
        starting.forEach(engine -> engine.registrations().share(shared));
        List<Engine> answering = answering(
                starting,
                engine -> found.put(
                        engine.name(),
                        engine.status().capturing()
                                ? Optional.empty()
                                : engine.lifecycle().inspect()));
        List<String> names = engines.stream().map(Engine::name).toList();
        List<String> awaited =
                names.stream().filter(name -> !found.containsKey(name)).toList();
        Map<String, Inventory> inventories = new LinkedHashMap<>();
        names.forEach(name ->
                found.getOrDefault(name, Optional.empty()).ifPresent(inventory -> inventories.put(name, inventory)));
        PropertiesBinder.checkKeys(context.getEnvironment(), inventories.values());
        // Before any consumer runs, since one with a wrong filter would pass over its backlog.
        listeners.forEach(listener -> ListenerTables.check(listener, inventories, awaited, dataSources.settings()));
        answering.forEach(engine -> attempt(engine, () -> engine.lifecycle().start(inventories.get(engine.name()))));
        checked.putAll(found);
        if (!inventories.isEmpty() && awaited.isEmpty()) {
            Inventory.checkShared(shared, inventories).forEach(LOG::warn);
        }
    }

    /** Where several may be down they are asked at once, so that their connection timeouts do not add up. */
    private List<Engine> answering(List<Engine> asked, Consumer<Engine> step) {
        if (asked.size() == 1 || !dataSources.startsInBackground()) {
            return asked.stream()
                    .filter(engine -> attempt(engine, () -> step.accept(engine)))
                    .toList();
        }
        Map<Engine, CompletableFuture<Boolean>> answers = new HashMap<>();
        asked.forEach(engine -> answers.put(
                engine,
                CompletableFuture.supplyAsync(
                        () -> attempt(engine, () -> step.accept(engine)),
                        work -> Threads.start("observer-inspect-" + engine.name(), work))));
        try {
            CompletableFuture.allOf(answers.values().toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
        return asked.stream()
                .filter(engine -> requireNonNull(answers.get(engine)).join())
                .toList();
    }

    private boolean attempt(Engine engine, Runnable step) {
        try {
            return engine.lifecycle().attempt(step, () -> startEngines(List.of(engine)));
        } catch (DataAccessResourceFailureException failure) {
            if (dataSources.startsInBackground() || !engine.lifecycle().isOutage(failure)) {
                throw failure;
            }
            throw new DataAccessResourceFailureException(
                    failure.getMessage() + System.lineSeparator()
                            + "To start while the database is down, set observer.startup=background.",
                    failure.getCause());
        }
    }

    /** The tables that are named for several DataSources at once. */
    private Set<TablePattern> sharedNames(List<ChangeListenerMethod> listeners) {
        Set<TablePattern> names = new LinkedHashSet<>();
        if (engines.size() > 1) {
            Selection configured = dataSources.settings().selection();
            configured.wanted().forEach(filter -> names.addAll(filter.included()));
            names.addAll(configured.keysOnly());
            names.addAll(dataSources.settings().postgres().packedTables());
            listeners.stream()
                    .filter(listener -> engines.stream().map(Engine::name).allMatch(listener::receives))
                    .forEach(listener -> names.addAll(listener.tables().included()));
        }
        return names;
    }

    /** Leaves the durable consumers to another context of the same tests. False if this one was not running them. */
    boolean stopConsumers() {
        if (!running || !consuming) {
            return false;
        }
        consuming = false;
        engines.forEach(engine -> engine.lifecycle().stopConsumers(shutdownTimeout(context)));
        return true;
    }

    void startConsumers() {
        if (running && !consuming) {
            consuming = true;
            engines.forEach(each -> each.lifecycle().startConsumers());
        }
    }

    private void wire(Engine engine, List<ChangeListenerMethod> listeners) {
        if (dataSources.startsInBackground()) {
            engine.lifecycle().allowBackgroundStart();
        }
        engine.registrations().listen(TableFilter.ANY, ApplicationEventBridge.withParents(context, engine.liveCalls()));
        engine.registrations()
                .useContextOf(context.getBeanProvider(ChangeContextProvider.class)
                        .orderedStream()
                        .toList());
        engine.registrations().traceWith(() -> Adapters.tracing(context, context.getClassLoader()));
        Function<String, Transactions> transactions = user -> dataSources.transactions(engine.name(), user);
        if (engine.name().equals(dataSources.main())) {
            dataSources.messages().attach(engine, transactions);
        }
        Settings settings = dataSources.settings();
        List<ChangeListenerMethod> own = listeners.stream()
                .filter(listener -> listener.receives(engine.name()))
                .toList();
        for (ChangeListenerMethod listener : own) {
            if (!listener.isDurable()) {
                listener.requireInvocable();
                engine.registrations().observe(listener.tables());
                if (!listener.followsLiveSnapshot()) {
                    engine.registrations()
                            .listen(
                                    listener.tables(),
                                    listener.newListener(settings.delivery().maxBatchSize()));
                }
            }
        }
        snapshots.put(
                engine, SnapshotListeners.among(own, engine, settings.delivery().maxBatchSize()));
        for (DurableListener listener : DurableListener.among(own, settings.selection())) {
            engine.registrations().declare(listener.spec());
            engine.registrations().attach(listener.spec().name(), listener.sink(settings, transactions));
        }
    }

    private void requireDataSources(List<ChangeListenerMethod> listeners) {
        List<String> all = DataSourceChoice.all(context.getBeanFactory());
        List<String> chosen = dataSources.chosen();
        if (chosen.isEmpty() && (!listeners.isEmpty() || dataSources.isWanted())) {
            if (!all.isEmpty()) {
                throw new ConfigurationException(
                        "observer.data-sources is not set, and none of the DataSources " + all + " is the primary one.",
                        "List those to observe in observer.data-sources, or mark one @Primary.");
            }
            if (ObservedDataSources.serving(context.getParent()) == null) {
                LOG.warn("Nothing is observed, because the application has no DataSource.");
            }
            return;
        }
        listeners.forEach(listener -> listener.requireDataSourceAmong(chosen));
    }

    @Override
    public void stop() {
        running = false;
        Duration timeout = shutdownTimeout(context);
        engines.forEach(engine -> engine.lifecycle().stop(timeout));
        dataSources.messages().close();
    }

    static Duration shutdownTimeout(ConfigurableApplicationContext context) {
        return Binder.get(context.getEnvironment())
                .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
                .orElseGet(() -> Duration.ofSeconds(30));
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}

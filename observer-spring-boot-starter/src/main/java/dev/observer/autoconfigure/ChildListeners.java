package dev.observer.autoconfigure;

import dev.observer.ChangeContextProvider;
import dev.observer.Subscription;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.engine.LiveSnapshot;
import dev.observer.internal.listener.ApplicationEventBridge;
import dev.observer.internal.listener.ChangeListenerMethod;
import dev.observer.internal.listener.ListenerScanner;
import dev.observer.internal.listener.ListenerTables;
import dev.observer.internal.listener.MessageListeners;
import dev.observer.internal.listener.SnapshotListeners;
import dev.observer.internal.messaging.Receivers;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;

/** One child context's listeners, subscribed to its parent's engines. What cannot work stops the child's start-up. */
final class ChildListeners {

    private final ConfigurableApplicationContext child;
    private final ObservedDataSources dataSources;
    private final ListenerScanner scanner;
    private final AtomicBoolean subscribed = new AtomicBoolean();
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
    private volatile List<Engine> engines = List.of();
    private volatile boolean closed;

    ChildListeners(ConfigurableApplicationContext child, ObservedDataSources dataSources) {
        this.child = child;
        this.dataSources = dataSources;
        this.scanner = new ListenerScanner(child.getBeanFactory(), child.getEnvironment());
    }

    /** A listener that the parent has too, as when both scan one package, is served there. */
    void refuseDurable() {
        List<String> unserved = new ArrayList<>(durableMethods(scanner));
        if (!unserved.isEmpty()) {
            unserved.removeAll(durableMethods(dataSources.scanner()));
        }
        if (!unserved.isEmpty()) {
            throw new ConfigurationException(
                    String.join(" and ", unserved) + " in child context \"" + child.getId()
                            + "\" would never be called:"
                            + " durable consumers start with the DataSource's context, before the first migration.",
                    "Move its bean to the context that defines the DataSource.");
        }
    }

    private static List<String> durableMethods(ListenerScanner beans) {
        MessageListeners messages = beans.messageListeners();
        return Stream.concat(
                        beans.changeListeners().stream()
                                .filter(ChangeListenerMethod::isDurable)
                                .map(ChangeListenerMethod::origin),
                        Stream.concat(
                                        messages.inbox().stream(),
                                        messages.outbox().stream()
                                                .filter(method ->
                                                        !method.durable().isEmpty()))
                                .map(Receivers.Receiver::description))
                .toList();
    }

    void subscribe(List<Engine> started) {
        if (subscribed.getAndSet(true)) {
            return;
        }
        engines = started;
        try {
            subscribeChanges(scanner.changeListeners().stream()
                    .filter(method -> !method.isDurable())
                    .toList());
            subscribeMessages(scanner.messageListeners());
            if (scanner.foundEventListeners()) {
                subscribeEvents();
            }
            useProviders();
        } catch (RuntimeException refused) {
            closed = true;
            subscriptions.forEach(Subscription::close);
            subscriptions.clear();
            throw refused;
        }
    }

    private void useProviders() {
        List<ChangeContextProvider> providers = child.getBeansOfType(ChangeContextProvider.class).values().stream()
                .sorted(AnnotationAwareOrderComparator.INSTANCE)
                .toList();
        if (!providers.isEmpty()) {
            engines.forEach(engine -> subscriptions.add(engine.registrations().useContextOf(providers)));
        }
    }

    private void subscribeChanges(List<ChangeListenerMethod> methods) {
        if (methods.isEmpty()) {
            return;
        }
        methods.forEach(this::subscribeChanges);
        Map<String, Inventory> inventories = new ConcurrentHashMap<>();
        List<String> awaited =
                new CopyOnWriteArrayList<>(engines.stream().map(Engine::name).toList());
        for (Engine engine : engines) {
            List<LiveSnapshot> snapshots = snapshotsOf(engine, methods);
            subscriptions.addAll(snapshots);
            engine.lifecycle().whenStarted(() -> {
                if (!closed) {
                    snapshots.forEach(LiveSnapshot::start);
                    engine.lifecycle().inspect().ifPresent(inventory -> inventories.put(engine.name(), inventory));
                    awaited.remove(engine.name());
                    methods.forEach(
                            method -> ListenerTables.check(method, inventories, awaited, dataSources.settings()));
                }
            });
        }
    }

    private List<LiveSnapshot> snapshotsOf(Engine engine, List<ChangeListenerMethod> methods) {
        List<ChangeListenerMethod> own = methods.stream()
                .filter(method -> method.receives(engine.name()))
                .toList();
        return SnapshotListeners.among(
                own, engine, dataSources.settings().delivery().maxBatchSize());
    }

    private void subscribeChanges(ChangeListenerMethod method) {
        method.requireDataSourceAmong(dataSources.chosen());
        method.requireInvocable();
        method.resolveType(engines, dataSources.settings().selection());
        int batchSize = dataSources.settings().delivery().maxBatchSize();
        for (Engine engine : engines) {
            if (method.receives(engine.name()) && !method.followsLiveSnapshot()) {
                subscriptions.add(engine.registrations().subscribe(method.tables(), method.newListener(batchSize)));
            }
        }
    }

    private void subscribeMessages(MessageListeners listeners) {
        List<Receivers.Receiver> live = listeners.outbox().stream()
                .filter(method -> method.durable().isEmpty())
                .toList();
        for (Engine engine : engines) {
            if (!live.isEmpty() && engine.name().equals(dataSources.main())) {
                listeners.requireInvocable();
                subscriptions.add(dataSources.messages().subscribe(engine, live));
            }
        }
    }

    private void subscribeEvents() {
        for (Engine engine : engines) {
            subscriptions.add(engine.registrations()
                    .subscribe(TableFilter.ANY, ApplicationEventBridge.withoutParents(child, engine.liveCalls())));
        }
    }

    /** First delivers what was committed, as the parent does at its own shutdown. */
    void close() {
        closed = true;
        if (!subscriptions.isEmpty()) {
            Deadline deadline = Deadline.after(ObserverLifecycle.shutdownTimeout(child));
            engines.forEach(engine -> engine.lifecycle().awaitLiveDelivery(deadline));
            subscriptions.forEach(Subscription::close);
        }
    }
}

package dev.observer.autoconfigure;

import dev.observer.ChangeContextProvider;
import dev.observer.Subscription;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.engine.LiveSnapshot;
import dev.observer.internal.listener.ApplicationEventBridge;
import dev.observer.internal.listener.ChangeListenerMethod;
import dev.observer.internal.listener.ListenerScanner;
import dev.observer.internal.listener.MessageListeners;
import dev.observer.internal.listener.SnapshotListeners;
import dev.observer.internal.messaging.Receivers;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.support.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ConfigurableApplicationContext;

/** One child context's listeners, subscribed to its parent's engines. What cannot work is logged, and stops nothing. */
final class ChildListeners {
    private static final Log LOG = LogFactory.getLog(ChildListeners.class);

    private final ConfigurableApplicationContext child;
    private final ObservedDataSources dataSources;
    private final ListenerScanner scanner;
    private final AtomicBoolean subscribed = new AtomicBoolean();
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
    private volatile List<Engine> engines = List.of();

    ChildListeners(ConfigurableApplicationContext child, ObservedDataSources dataSources) {
        this.child = child;
        this.dataSources = dataSources;
        this.scanner = new ListenerScanner(child.getBeanFactory(), child.getEnvironment());
    }

    void subscribe(List<Engine> started) {
        if (subscribed.getAndSet(true)) {
            return;
        }
        engines = started;
        attempt("The @ChangeListener methods", () -> subscribeChanges(scanner.changeListeners()));
        attempt("The message listeners", () -> subscribeMessages(scanner.messageListeners()));
        if (scanner.foundEventListeners()) {
            attempt("The event listeners", this::subscribeEvents);
        }
        for (String provider : child.getBeanNamesForType(ChangeContextProvider.class, true, false)) {
            refuse("ChangeContextProvider \"" + provider + "\"", "providers serve every writer of the DataSource");
        }
    }

    private void subscribeChanges(List<ChangeListenerMethod> methods) {
        methods.forEach(method -> attempt(method.origin(), () -> subscribeChanges(method)));
        for (Engine engine : engines) {
            attempt("The methods with snapshot = true", () -> subscribeSnapshots(engine, methods));
        }
    }

    private void subscribeSnapshots(Engine engine, List<ChangeListenerMethod> methods) {
        List<ChangeListenerMethod> own = methods.stream()
                .filter(method -> method.receives(engine.name()))
                .toList();
        for (LiveSnapshot snapshot : SnapshotListeners.among(
                own, engine, dataSources.settings().delivery().maxBatchSize())) {
            subscriptions.add(snapshot);
            snapshot.start();
        }
    }

    private void subscribeChanges(ChangeListenerMethod method) {
        if (method.isDurable()) {
            refuseDurable(method.origin());
            return;
        }
        method.requireDataSourceAmong(dataSources.chosen());
        method.requireInvocable();
        int batchSize = dataSources.settings().delivery().maxBatchSize();
        for (Engine engine : engines) {
            if (method.receives(engine.name()) && !method.followsLiveSnapshot()) {
                subscriptions.add(engine.subscribe(method.tables(), method.newListener(batchSize)));
            }
        }
    }

    private void subscribeMessages(MessageListeners listeners) {
        listeners.inbox().forEach(method -> refuseDurable(method.description()));
        List<Receivers.Receiver> live = new ArrayList<>();
        for (Receivers.Receiver method : listeners.outbox()) {
            if (method.durable().isEmpty()) {
                live.add(method);
            } else {
                refuseDurable(method.description());
            }
        }
        for (Engine engine : engines) {
            if (!live.isEmpty() && engine.name().equals(dataSources.main())) {
                listeners.requireInvocable();
                subscriptions.add(dataSources.messages().subscribe(engine, live));
            }
        }
    }

    private void subscribeEvents() {
        for (Engine engine : engines) {
            subscriptions.add(engine.subscribe(
                    TableFilter.ANY, ApplicationEventBridge.withoutParents(child, engine.statistics())));
        }
    }

    private void refuseDurable(String listener) {
        refuse(listener, "durable consumers start with the DataSource's context, before the first migration");
    }

    private void refuse(String what, String cause) {
        LOG.error(what + " in child context \"" + child.getId() + "\" will never be called: " + cause
                + ". Move its bean to the context that defines the DataSource.");
    }

    private void attempt(String what, Runnable subscribing) {
        try {
            subscribing.run();
        } catch (RuntimeException failure) {
            LOG.error(what + " in child context \"" + child.getId() + "\" will never be called.", failure);
        }
    }

    /** First delivers what was committed, as the parent does at its own shutdown. */
    void close() {
        if (!subscriptions.isEmpty()) {
            Deadline deadline = Deadline.after(ObserverLifecycle.shutdownTimeout(child));
            engines.forEach(engine -> engine.awaitLiveDelivery(deadline));
            subscriptions.forEach(Subscription::close);
        }
    }
}

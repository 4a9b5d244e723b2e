package dev.observer.autoconfigure;

import dev.observer.internal.engine.Engine;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;

/** Serves the listeners of child contexts that observe no DataSource of their own, from their refresh to their close. */
final class ChildContexts implements ApplicationListener<ApplicationContextEvent> {
    private final ObservedDataSources dataSources;
    private final ApplicationContext parent;
    private final Map<ApplicationContext, ChildListeners> children = new ConcurrentHashMap<>();
    private volatile @Nullable List<Engine> engines;

    ChildContexts(ObservedDataSources dataSources, ApplicationContext parent) {
        this.dataSources = dataSources;
        this.parent = parent;
    }

    /** A child that was refreshed during its parent's start-up has waited for this. */
    void start(List<Engine> started) {
        engines = started;
        children.values().forEach(child -> child.subscribe(started));
    }

    @Override
    public void onApplicationEvent(ApplicationContextEvent event) {
        if (event instanceof ContextClosedEvent) {
            ChildListeners closing = children.remove(event.getApplicationContext());
            if (closing != null) {
                closing.close();
            }
        } else if (event instanceof ContextRefreshedEvent
                && event.getApplicationContext() instanceof ConfigurableApplicationContext context
                && !context.equals(parent)
                && context.isActive()
                && dataSources.equals(ObservedDataSources.serving(context))) {
            serve(context);
        }
    }

    private void serve(ConfigurableApplicationContext context) {
        ChildListeners child = children.computeIfAbsent(context, key -> new ChildListeners(context, dataSources));
        try {
            child.refuseDurable();
            List<Engine> started = engines;
            if (started != null) {
                child.subscribe(started);
            }
        } catch (RuntimeException refused) {
            // A context whose refresh fails publishes no ContextClosedEvent.
            children.remove(context);
            throw refused;
        }
    }

    // A closing child must be unsubscribed before its beans are destroyed.
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}

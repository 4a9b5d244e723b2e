package dev.observer.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.delivery.LiveCalls;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.AbstractApplicationEventMulticaster;
import org.springframework.context.event.ApplicationEventMulticaster;
import org.springframework.context.event.ApplicationListenerMethodAdapter;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * Publishes events to the listeners of a context and its parents. {@code publishEvent} would let one listener's
 * exception keep the event from the rest, and would lose the order if the application's multicaster has an executor.
 */
public final class ApplicationEventBridge implements Listener {

    private static final @Nullable Method LISTENERS = listenersMethod("getApplicationListeners");

    private final ApplicationContext context;
    private final List<Object> multicasters = new ArrayList<>();
    private final Invoker invoker;

    private final @Nullable Method listeners;

    /** Without the method that lists a multicaster's listeners, the multicaster calls them itself. */
    ApplicationEventBridge(List<ApplicationContext> levels, LiveCalls liveCalls, @Nullable Method listeners) {
        this.listeners = listeners;
        this.context = levels.get(0);
        this.invoker = new Invoker(liveCalls);
        for (ApplicationContext level : levels) {
            multicasters.add(level.getBean(AbstractApplicationContext.APPLICATION_EVENT_MULTICASTER_BEAN_NAME));
        }
    }

    public static Listener withParents(ApplicationContext context, LiveCalls liveCalls) {
        return new ApplicationEventBridge(
                Stream.iterate(context, Objects::nonNull, ApplicationContext::getParent)
                        .toList(),
                liveCalls,
                LISTENERS);
    }

    /** For a child context, whose parents have a bridge already. */
    public static Listener withoutParents(ApplicationContext context, LiveCalls liveCalls) {
        return new ApplicationEventBridge(List.of(context), liveCalls, LISTENERS);
    }

    /** Spring's method is protected, so a later version may lack it or close it to us. */
    static @Nullable Method listenersMethod(String name) {
        Method method = ReflectionUtils.findMethod(
                AbstractApplicationEventMulticaster.class, name, ApplicationEvent.class, ResolvableType.class);
        return method != null && method.trySetAccessible() ? method : null;
    }

    @Override
    public void on(DatabaseEvent event) {
        for (Object multicaster : multicasters) {
            if (listeners != null && multicaster instanceof AbstractApplicationEventMulticaster) {
                listeners(multicaster, event)
                        .forEach(listener -> invoker.invoke((ApplicationListener<?>) listener, event));
            } else {
                ((ApplicationEventMulticaster) multicaster).multicastEvent(event);
            }
        }
    }

    private Collection<?> listeners(Object multicaster, DatabaseEvent event) {
        return (Collection<?>) requireNonNull(ReflectionUtils.invokeMethod(
                requireNonNull(listeners), multicaster, event, ResolvableType.forClass(event.getClass())));
    }

    /** Boot's own listeners take every event, and are not the application's code. */
    @Override
    public boolean isCalledWith(RowChange change) {
        return multicasters.stream()
                .anyMatch(multicaster -> listeners == null
                        || !(multicaster instanceof AbstractApplicationEventMulticaster)
                        || listeners(multicaster, change).stream()
                                .anyMatch(listener -> listener instanceof ApplicationListenerMethodAdapter
                                        || !listener.getClass().getName().startsWith("org.springframework.")));
    }

    @Override
    public String toString() {
        return "of context " + context.getId();
    }

    /** Borrows Spring's way of calling a listener, which knows what to do with a lambda of another event type. */
    private static final class Invoker extends SimpleApplicationEventMulticaster {

        private final LiveCalls liveCalls;

        Invoker(LiveCalls liveCalls) {
            this.liveCalls = liveCalls;
        }

        void invoke(ApplicationListener<?> listener, DatabaseEvent event) {
            try {
                if (liveCalls.admitCall()) {
                    invokeListener(listener, event);
                }
            } catch (Throwable failure) {
                liveCalls.failed(listener, event, failure);
            }
            // One listener's interrupt must not fail the next one's blocking calls.
            Thread.interrupted();
        }
    }
}

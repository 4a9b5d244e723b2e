package dev.observer.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.ChangeListener;
import dev.observer.DatabaseEvent;
import dev.observer.internal.codec.ApplicationConversion;
import dev.observer.internal.hibernate.Entities;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.OutboxListener;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.EventListener;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the beans' listener methods from their types alone, so it creates no bean. */
public final class ListenerScanner {

    private static final List<Class<? extends Annotation>> ANNOTATIONS =
            List.of(ChangeListener.class, OutboxListener.class, InboxListener.class, EventListener.class);

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Map<Class<?>, Set<Method>> annotated = new ConcurrentHashMap<>();
    private final ApplicationConversion conversion;
    private final Entities entities;
    private volatile boolean foundEventListeners;

    public ListenerScanner(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
        this.conversion = new ApplicationConversion(beans);
        this.entities = new Entities(beans, environment);
    }

    public Entities entities() {
        return entities;
    }

    /**
     * The {@code @ChangeListener} methods in their {@code @Order}, as far as the beans' types are known by now.
     *
     * @throws ConfigurationException for a listener that could never work
     */
    public List<ChangeListenerMethod> changeListeners() {
        return methods(ChangeListener.class).stream()
                .map(method -> new ChangeListenerMethod(method, environment, conversion, entities))
                .toList();
    }

    public MessageListeners messageListeners() {
        return new MessageListeners(methods(OutboxListener.class), methods(InboxListener.class), environment);
    }

    private List<BeanMethod> methods(Class<? extends Annotation> annotation) {
        List<BeanMethod> methods = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(name) ? null : targetType(name);
            for (Method method : type == null ? Set.<Method>of() : annotated.computeIfAbsent(type, this::scan)) {
                if (AnnotatedElementUtils.hasAnnotation(method, annotation)) {
                    methods.add(new BeanMethod(beans, name, requireNonNull(type), method));
                }
            }
        }
        methods.sort(Comparator.comparingInt(BeanMethod::order));
        return methods;
    }

    /** Whether an {@code @EventListener} or an {@code ApplicationListener} for our events has been seen. */
    public boolean foundEventListeners() {
        return foundEventListeners;
    }

    private @Nullable Class<?> targetType(String name) {
        String target = ScopedProxyUtils.getTargetBeanName(name);
        String real = beans.containsBeanDefinition(target) ? target : name;
        Object original = beans.containsBeanDefinition(real)
                ? beans.getMergedBeanDefinition(real).getAttribute(AutoProxyUtils.ORIGINAL_TARGET_CLASS_ATTRIBUTE)
                : null;
        Class<?> type = original instanceof Class<?> proxied ? proxied : beans.getType(real, false);
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    private Set<Method> scan(Class<?> type) {
        if (!AnnotationUtils.isCandidateClass(type, ChangeListener.class)) {
            return Set.of();
        }
        Set<Method> listeners;
        try {
            Class<?> received =
                    ResolvableType.forClass(type).as(ApplicationListener.class).resolveGeneric();
            if (received != null && DatabaseEvent.class.isAssignableFrom(received)) {
                foundEventListeners = true;
            }
            listeners =
                    MethodIntrospector.selectMethods(type, (ReflectionUtils.MethodFilter) method -> ANNOTATIONS.stream()
                            .anyMatch(annotation -> AnnotatedElementUtils.hasAnnotation(method, annotation)));
        } catch (IllegalStateException | TypeNotPresentException | LinkageError unloadable) {
            // Some of its methods name absent classes. Spring passes such a bean's listeners over too.
            return Set.of();
        }
        listeners.forEach(this::checkEventListener);
        return listeners.stream()
                .sorted(Comparator.comparing(Method::toString))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private void checkEventListener(Method method) {
        EventListener listener = AnnotatedElementUtils.findMergedAnnotation(method, EventListener.class);
        if (listener == null
                || Arrays.stream(listener.classes().length > 0 ? listener.classes() : method.getParameterTypes())
                        .noneMatch(DatabaseEvent.class::isAssignableFrom)) {
            return;
        }
        foundEventListeners = true;
        TransactionalEventListener transactional =
                AnnotatedElementUtils.findMergedAnnotation(method, TransactionalEventListener.class);
        if (transactional != null && !transactional.fallbackExecution()) {
            throw new ConfigurationException(
                    "@TransactionalEventListener method " + ChangeListenerMethod.describe(method)
                            + " would never run: database events are published after the commit, outside any transaction.",
                    "Use @EventListener or @ChangeListener instead.");
        }
    }
}
